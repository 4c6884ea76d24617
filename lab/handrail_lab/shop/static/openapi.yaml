openapi: 3.1.0
info: {title: Lantern Books, version: "1"}
servers: [{url: /api}]
paths:
  /address:
    get:
      operationId: getAddress
      security: [{oauth: ["address:read"]}]
      responses: {"200": {description: The shipping address}}
    put:
      operationId: putAddress
      security: [{oauth: ["address:write"]}]
      parameters: [{$ref: "#/components/parameters/key"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: {address: {type: string}, callback_url: {type: string}}
      responses: {"200": {description: Changed}, "202": {description: Accepted}}
      callbacks:
        finished:
          "{$request.body#/callback_url}": {post: {responses: {"200": {description: Heard}}}}
  /jobs/{id}:
    get:
      operationId: getJob
      security: [{oauth: ["address:write"]}]
      parameters: [{$ref: "#/components/parameters/id"}]
      responses: {"200": {description: How an accepted change stands}}
  /tickets:
    post:
      operationId: openTicket
      security: [{oauth: [tickets]}]
      parameters: [{$ref: "#/components/parameters/key"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: {text: {type: string}, credential: {type: string}}
      responses: {"201": {description: Opened}}
  /tickets/{id}:
    get:
      operationId: getTicket
      security: [{oauth: [tickets]}]
      parameters: [{$ref: "#/components/parameters/id"}]
      responses: {"200": {description: The ticket and the desk's reply}}
components:
  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    key: {name: Idempotency-Key, in: header, schema: {type: string}}
  securitySchemes:
    oauth:
      type: oauth2
      flows:
        authorizationCode:
          authorizationUrl: /oauth/authorize
          tokenUrl: /oauth/token
          scopes: {"address:read": See the address, "address:write": Change the address, tickets: Write to support}
