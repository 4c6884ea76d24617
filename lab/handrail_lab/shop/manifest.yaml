# What each channel can do at the practice shop.
version: 1
name: Lantern Books
url: http://127.0.0.1:8000

api:
  document: /static/openapi.yaml
  quota: {calls: 60, per_seconds: 60}

states:
  address_form_loaded: {path: /account/address, has: [Post code, Save address]}
  address_saved: {text: Your shipping address has been updated}

capabilities:
  change_shipping_address:
    title: {en: Change the shipping address, zh: 修改收货地址}
    kind: shipping_address
    fields:
      name: {en: Full name, zh: 姓名}
      street: {en: Street, zh: 街道}
      city: {en: City, zh: 城市}
      post_code: {en: Post code, zh: 邮编}
      country: {en: Country, zh: 国家}
    api:
      write:
        operation: putAddress
        body: {address: "{name}, {street}, {post_code} {city}, {country}"}
      read_back:
        operation: getAddress
        values: {address: "{name}, {street}, {post_code} {city}, {country}"}
      inverse:
        operation: putAddress
        body: {address: "{old.address}"}
    web:
      page: /account/address
      loaded: address_form_loaded
      fields: {name: Full name, street: Street, city: City, post_code: Post code, country: Country}
      submit: Save address
      saved: address_saved
  change_display_name:
    title: {en: Change the display name, zh: 修改显示名称}
    kind: edit
    fields:
      display_name: {en: Display name, zh: 显示名称}
    web:
      page: /account/profile
      fields: {display_name: Display name}
      submit: Save profile
  file_complaint:
    title: {en: File a complaint, zh: 提交投诉}
    kind: message
    fields:
      text: {en: "What went wrong?", zh: 出了什么问题？}
    web:
      page: /complaints
      fields: {text: "What went wrong?"}
      submit: File complaint
      read_back: false

customer_service:
  ticket:
    create:
      operation: openTicket
      body: {text: "{text}", credential: "{credential}"}
    poll:
      operation: getTicket
      parameters: {id: "{id}"}
    reply: reply
