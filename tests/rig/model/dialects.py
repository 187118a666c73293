"""A `Say` or a `Call` as the server-sent events of each provider's API."""

import json
import uuid

from tests.rig.model.steps import Say

INPUT_TOKENS, OUTPUT_TOKENS = 1000, 50  # of every answer


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def _named(*events):
    return "".join(f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n" for name, data in events)


def _plain(*events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)


def _pieces(text):
    """Real text arrives in pieces, which can split a key."""
    return [piece for piece in (text[:-5], text[-5:]) if piece]


def messages(step, model):
    if isinstance(step, Say):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}
        reason = "max_tokens" if step.cut_off else "end_turn"
    else:
        block = {"type": "tool_use", "id": _id("toolu"), "name": step.name, "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}, "tool_use"
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": 0}
    message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": model, "content": []}
    return _named(
        ("message_start", {"message": message | {"usage": usage}}),
        ("content_block_start", {"index": 0, "content_block": block}),
        ("content_block_delta", {"index": 0, "delta": delta}),
        ("content_block_stop", {"index": 0}),
        ("message_delta", {"delta": {"stop_reason": reason}, "usage": {"output_tokens": OUTPUT_TOKENS}}),
        ("message_stop", {}),
    )


def responses(step, model):
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    response = {"id": _id("resp"), "model": model, "usage": usage | {"total_tokens": sum(usage.values())}}
    end = "response.completed"
    if isinstance(step, Say):
        item = {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": step.text}],
        }
        if step.cut_off:
            end, response["incomplete_details"] = "response.incomplete", {"reason": "max_output_tokens"}
    elif isinstance(step.arguments, str):
        item = {
            "type": "custom_tool_call",
            "call_id": _id("call"),
            "name": step.name,
            "input": step.arguments,
        }
    else:
        item = {"type": "function_call", "call_id": _id("call"), "name": step.name}
        item["arguments"] = json.dumps(step.arguments)
    return _named(
        ("response.created", {"response": {"id": response["id"]}}),
        ("response.output_item.done", {"output_index": 0, "item": item | {"id": _id("item")}}),
        (end, {"response": response}),
    )


def gemini(step, model):
    if isinstance(step, Say):
        parts, reason = (
            [{"text": piece} for piece in _pieces(step.text)],
            "MAX_TOKENS" if step.cut_off else "STOP",
        )
    else:
        parts, reason = [{"functionCall": {"name": step.name, "args": step.arguments}}], "STOP"
    frames = [{"candidates": [{"content": {"role": "model", "parts": [part]}}]} for part in parts]
    usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
    frames[-1]["usageMetadata"] = usage | {"totalTokenCount": sum(usage.values())}
    frames[-1]["candidates"][0]["finishReason"] = reason
    return _plain(*frames)


def chat_completions(step, model):
    if isinstance(step, Say):
        deltas, reason = (
            [{"content": piece} for piece in _pieces(step.text)],
            "length" if step.cut_off else "stop",
        )
    else:
        function = {"name": step.name, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": _id("call"), "type": "function", "function": function}
        deltas, reason = [{"tool_calls": [call]}], "tool_calls"
    chunk = {"id": _id("chatcmpl"), "object": "chat.completion.chunk", "created": 1, "model": model}
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    usage["total_tokens"] = sum(usage.values())
    answer = _plain(
        *(chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]} for delta in deltas),
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
    )
    return answer + "data: [DONE]\n\n"


BY_PATH_ENDING = {
    "/messages": messages,
    ":streamRawPredict": messages,  # Claude on Vertex
    "/responses": responses,
    ":streamGenerateContent": gemini,
    "/chat/completions": chat_completions,
}
