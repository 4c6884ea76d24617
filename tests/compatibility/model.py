"""A scripted model on loopback, in the four dialects that assistants speak. The test says which tool it calls next."""

import itertools
import json
import queue
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PATIENCE = 240


class Model:
    """It is also the assistants' proxy, which refuses every other host."""

    def __init__(self):
        self.requests = []  # those that offered Handrail's tools
        self._calls, self._results, self._numbers = queue.Queue(), queue.Queue(), itertools.count()
        self._last = None
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                dialect = next((each for pattern, each in DIALECTS.items() if re.search(pattern, self.path)), None)
                if dialect is None:
                    return self.send_error(404)
                events = dialect(*model._turn(body))
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream")
                self.end_headers()
                for event in events:
                    name = f"event: {event['type']}\n" if "type" in event else ""
                    self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
                return None

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.end()
        self._server.shutdown()
        self._server.server_close()

    def call(self, tool, **arguments):
        """What the assistant then tells the model, as text."""
        self._calls.put((tool, arguments))
        result = self._results.get(timeout=PATIENCE)
        assert result is not None, f"The assistant ended before it answered {tool}."
        return result

    def end(self):
        self._calls.put(None)
        self._results.put(None)

    def _turn(self, body):
        """The call's id, and the tool and arguments. No tool for a side request, such as for a title."""
        offered = _offered(body.get("tools") or [])
        if not any(name.endswith("start_task") for name, _ in offered):
            return "none", None, {}
        self.requests.append(body)
        if self._last:
            self._results.put(_result(body, self._last))
        if (call := self._calls.get(timeout=PATIENCE)) is None:
            self._last = None
            return "none", None, {}
        self._last = f"call{next(self._numbers):05}"
        named = (
            each for each in offered if re.search(f"(^|handrail_+){call[0]}$", each[0]) and "handrail" in str(each)
        )
        return self._last, next(named), call[1]


def _offered(tools, namespace=None):
    found = []
    for tool in tools:
        inner = tool.get("tools") or tool.get("functionDeclarations")
        found += (
            _offered(inner, tool.get("name")) if inner else [(tool.get("function", tool).get("name", ""), namespace)]
        )
    return found


def _result(body, call_id):
    history = body.get("messages") or body.get("input") or body["contents"]
    asked = next(at for at, message in enumerate(history) if call_id in json.dumps(message))
    return "\n".join(_texts(history[asked + 1 :])).replace('\\"', '"').replace("\\n", "\n")


def _texts(value):
    if isinstance(value, dict | list):
        return [text for inner in (value.values() if isinstance(value, dict) else value) for text in _texts(inner)]
    return [str(value)]


def _anthropic(id, tool, arguments):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": id, "type": "message", "role": "assistant", "model": "scripted", "content": [], "usage": usage}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if tool:
        block = {"type": "tool_use", "id": id, "name": tool[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(id, tool, arguments):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if tool:
        item = {"type": "function_call", "call_id": id, "name": tool[0], "namespace": tool[1]}
        item["arguments"] = json.dumps(arguments)
    return [
        {"type": "response.created", "response": {"id": id}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": id}},
    ]


def _chat(id, tool, arguments):
    delta = {"role": "assistant", "content": "Done."}
    if tool:
        function = {"name": tool[0], "arguments": json.dumps(arguments)}
        delta = {"role": "assistant", "tool_calls": [{"index": 0, "id": id, "type": "function", "function": function}]}
    choices = ({"delta": delta}, {"delta": {}, "finish_reason": "tool_calls" if tool else "stop"})
    chunk = {"id": id, "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    return [chunk | {"choices": [{"index": 0, **choice}]} for choice in choices]


def _gemini(id, tool, arguments):
    part = {"functionCall": {"id": id, "name": tool[0], "args": arguments}} if tool else {"text": "Done."}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


DIALECTS = {r"/messages(\?|$)": _anthropic, "/responses": _responses, "/completions": _chat, ":streamGen": _gemini}
