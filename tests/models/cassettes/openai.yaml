interactions:
- request:
    body: '{"model":"local","stream":true,"max_output_tokens":40,"store":false,"prompt_cache_key":"greenpatch-213c22ed7234eb11","tools":[{"type":"function","name":"read","description":"Read
      a file.","parameters":{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]},"strict":false}],"include":["reasoning.encrypted_content"],"input":[{"role":"system","content":"Be
      brief."},{"role":"user","content":[{"type":"input_text","text":"Read a.py"}]},{"type":"function_call","call_id":"call_0","name":"read","arguments":"{\"path\":
      \"a.py\"}"},{"type":"function_call_output","call_id":"call_0","output":"x =
      1"},{"type":"message","role":"assistant","content":"Done."},{"role":"user","content":[{"type":"input_text","text":"Read
      b.py"}]},{"type":"function_call","call_id":"call_1","name":"read","arguments":"{\"path\":
      \"b.py\"}"},{"type":"function_call_output","call_id":"call_1","output":"x =
      1"},{"type":"message","role":"assistant","content":"Done."},{"role":"user","content":[{"type":"input_text","text":"Read
      calc.py"}]}]}'
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      connection:
      - keep-alive
      content-length:
      - '1032'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:18431/v1/responses
  response:
    body:
      string: 'event: response.created

        data: {"type":"response.created","response":{"id":"resp_JxhHgPSoYOXpiF40tn6d6Vo8Bf580poG","object":"response","status":"in_progress"}}


        event: response.in_progress

        data: {"type":"response.in_progress","response":{"id":"resp_JxhHgPSoYOXpiF40tn6d6Vo8Bf580poG","object":"response","status":"in_progress"}}


        event: response.output_item.added

        data: {"type":"response.output_item.added","item":{"arguments":"","call_id":"fc_U4TsgP6DW9IYPScJ83pzywLlt8LPOM1U","name":"read","type":"function_call","status":"in_progress"}}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"{","item_id":"fc_U4TsgP6DW9IYPScJ83pzywLlt8LPOM1U"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"\"","item_id":"fc_U4TsgP6DW9IYPScJ83pzywLlt8LPOM1U"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"path","item_id":"fc_U4TsgP6DW9IYPScJ83pzywLlt8LPOM1U"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"\":","item_id":"fc_U4TsgP6DW9IYPScJ83pzywLlt8LPOM1U"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":" \"","item_id":"fc_U4TsgP6DW9IYPScJ83pzywLlt8LPOM1U"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"calc","item_id":"fc_U4TsgP6DW9IYPScJ83pzywLlt8LPOM1U"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":".","item_id":"fc_U4TsgP6DW9IYPScJ83pzywLlt8LPOM1U"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"py","item_id":"fc_U4TsgP6DW9IYPScJ83pzywLlt8LPOM1U"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"\"","item_id":"fc_U4TsgP6DW9IYPScJ83pzywLlt8LPOM1U"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"}","item_id":"fc_U4TsgP6DW9IYPScJ83pzywLlt8LPOM1U"}


        event: response.output_item.done

        data: {"type":"response.output_item.done","item":{"type":"function_call","status":"completed","arguments":"{\"path\":
        \"calc.py\"}","call_id":"fc_U4TsgP6DW9IYPScJ83pzywLlt8LPOM1U","name":"read"}}


        event: response.completed

        data: {"type":"response.completed","response":{"id":"resp_JxhHgPSoYOXpiF40tn6d6Vo8Bf580poG","object":"response","created_at":1798900205,"status":"completed","model":"local","output":[{"type":"function_call","status":"completed","arguments":"{\"path\":
        \"calc.py\"}","call_id":"fc_U4TsgP6DW9IYPScJ83pzywLlt8LPOM1U","name":"read"}],"usage":{"input_tokens":246,"output_tokens":31,"total_tokens":277,"input_tokens_details":{"cached_tokens":245}}}}


        '
    headers:
      access-control-allow-origin:
      - ''
      content-type:
      - text/event-stream
      keep-alive:
      - timeout=5, max=100
      server:
      - llama.cpp
      transfer-encoding:
      - chunked
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"local","stream":true,"max_output_tokens":40,"store":false,"prompt_cache_key":"greenpatch-213c22ed7234eb11","tools":[{"type":"function","name":"read","description":"Read
      a file.","parameters":{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]},"strict":false}],"include":["reasoning.encrypted_content"],"input":[{"role":"system","content":"Be
      brief."},{"role":"user","content":[{"type":"input_text","text":"Read a.py"}]},{"type":"function_call","call_id":"call_0","name":"read","arguments":"{\"path\":
      \"a.py\"}"},{"type":"function_call_output","call_id":"call_0","output":"x =
      1"},{"type":"message","role":"assistant","content":"Done."},{"role":"user","content":[{"type":"input_text","text":"Read
      b.py"}]},{"type":"function_call","call_id":"call_1","name":"read","arguments":"{\"path\":
      \"b.py\"}"},{"type":"function_call_output","call_id":"call_1","output":"x =
      1"},{"type":"message","role":"assistant","content":"Done."},{"role":"user","content":[{"type":"input_text","text":"Read
      calc.py"}]},{"type":"function_call","status":"completed","arguments":"{\"path\":
      \"calc.py\"}","call_id":"fc_U4TsgP6DW9IYPScJ83pzywLlt8LPOM1U","name":"read"},{"type":"function_call_output","call_id":"fc_U4TsgP6DW9IYPScJ83pzywLlt8LPOM1U","output":"x
      = 2"}]}'
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      connection:
      - keep-alive
      content-length:
      - '1275'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:18431/v1/responses
  response:
    body:
      string: 'event: response.created

        data: {"type":"response.created","response":{"id":"resp_kO9oZ2ZYVhQ3zlbVakIFF7uazS7N71Nr","object":"response","status":"in_progress"}}


        event: response.in_progress

        data: {"type":"response.in_progress","response":{"id":"resp_kO9oZ2ZYVhQ3zlbVakIFF7uazS7N71Nr","object":"response","status":"in_progress"}}


        event: response.output_item.added

        data: {"type":"response.output_item.added","item":{"content":[],"id":"msg_tUXeMy4kV97P9HsuYqWuYGhFzuafGHfZ","role":"assistant","status":"in_progress","type":"message"}}


        event: response.content_part.added

        data: {"type":"response.content_part.added","item_id":"msg_tUXeMy4kV97P9HsuYqWuYGhFzuafGHfZ","part":{"type":"output_text","text":""}}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_tUXeMy4kV97P9HsuYqWuYGhFzuafGHfZ","delta":"Done"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_tUXeMy4kV97P9HsuYqWuYGhFzuafGHfZ","delta":"."}


        event: response.output_text.done

        data: {"type":"response.output_text.done","item_id":"msg_tUXeMy4kV97P9HsuYqWuYGhFzuafGHfZ","text":"Done."}


        event: response.content_part.done

        data: {"type":"response.content_part.done","item_id":"msg_tUXeMy4kV97P9HsuYqWuYGhFzuafGHfZ","part":{"type":"output_text","annotations":[],"logprobs":[],"text":"Done."}}


        event: response.output_item.done

        data: {"type":"response.output_item.done","item":{"type":"message","status":"completed","id":"msg_tUXeMy4kV97P9HsuYqWuYGhFzuafGHfZ","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Done."}],"role":"assistant"}}


        event: response.completed

        data: {"type":"response.completed","response":{"id":"resp_kO9oZ2ZYVhQ3zlbVakIFF7uazS7N71Nr","object":"response","created_at":1798900207,"status":"completed","model":"local","output":[{"type":"message","status":"completed","id":"msg_tUXeMy4kV97P9HsuYqWuYGhFzuafGHfZ","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Done."}],"role":"assistant"}],"usage":{"input_tokens":291,"output_tokens":3,"total_tokens":294,"input_tokens_details":{"cached_tokens":276}}}}


        '
    headers:
      access-control-allow-origin:
      - ''
      content-type:
      - text/event-stream
      keep-alive:
      - timeout=5, max=100
      server:
      - llama.cpp
      transfer-encoding:
      - chunked
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"local","stream":true,"max_output_tokens":3,"store":false,"prompt_cache_key":"greenpatch-213c22ed7234eb11","tools":[{"type":"function","name":"read","description":"Read
      a file.","parameters":{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]},"strict":false}],"include":["reasoning.encrypted_content"],"input":[{"role":"system","content":"Be
      brief."},{"role":"user","content":[{"type":"input_text","text":"Read a.py"}]},{"type":"function_call","call_id":"call_0","name":"read","arguments":"{\"path\":
      \"a.py\"}"},{"type":"function_call_output","call_id":"call_0","output":"x =
      1"},{"type":"message","role":"assistant","content":"Done."},{"role":"user","content":[{"type":"input_text","text":"Read
      b.py"}]},{"type":"function_call","call_id":"call_1","name":"read","arguments":"{\"path\":
      \"b.py\"}"},{"type":"function_call_output","call_id":"call_1","output":"x =
      1"},{"type":"message","role":"assistant","content":"Done."},{"role":"user","content":[{"type":"input_text","text":"Read
      calc.py"}]},{"type":"function_call","status":"completed","arguments":"{\"path\":
      \"calc.py\"}","call_id":"fc_U4TsgP6DW9IYPScJ83pzywLlt8LPOM1U","name":"read"},{"type":"function_call_output","call_id":"fc_U4TsgP6DW9IYPScJ83pzywLlt8LPOM1U","output":"x
      = 2"},{"type":"message","status":"completed","id":"msg_tUXeMy4kV97P9HsuYqWuYGhFzuafGHfZ","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Done."}],"role":"assistant"},{"role":"user","content":[{"type":"input_text","text":"Tell
      me a long story about a dragon."}]}]}'
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      connection:
      - keep-alive
      content-length:
      - '1554'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:18431/v1/responses
  response:
    body:
      string: 'event: response.created

        data: {"type":"response.created","response":{"id":"resp_AHgJytTeuSkIElQUW1bFcPpJOQYqLyaw","object":"response","status":"in_progress"}}


        event: response.in_progress

        data: {"type":"response.in_progress","response":{"id":"resp_AHgJytTeuSkIElQUW1bFcPpJOQYqLyaw","object":"response","status":"in_progress"}}


        event: response.completed

        data: {"type":"response.completed","response":{"id":"resp_AHgJytTeuSkIElQUW1bFcPpJOQYqLyaw","object":"response","created_at":1798900209,"status":"completed","model":"local","output":[],"usage":{"input_tokens":313,"output_tokens":3,"total_tokens":316,"input_tokens_details":{"cached_tokens":293}}}}


        '
    headers:
      access-control-allow-origin:
      - ''
      content-type:
      - text/event-stream
      keep-alive:
      - timeout=5, max=100
      server:
      - llama.cpp
      transfer-encoding:
      - chunked
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"local","stream":true,"max_output_tokens":40,"store":false,"prompt_cache_key":"greenpatch-213c22ed7234eb11","tools":[{"type":"function","name":"read","description":"Read
      a file.","parameters":{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]},"strict":false}],"include":["reasoning.encrypted_content"],"input":[{"role":"system","content":"Be
      brief."},{"role":"user","content":[{"type":"input_text","text":"Read a.py"}]},{"type":"function_call","call_id":"call_0","name":"read","arguments":"{\"path\":
      \"a.py\"}"},{"type":"function_call_output","call_id":"call_0","output":"x =
      1"},{"type":"message","role":"assistant","content":"Done."},{"role":"user","content":[{"type":"input_text","text":"Read
      b.py"}]},{"type":"function_call","call_id":"call_1","name":"read","arguments":"{\"path\":
      \"b.py\"}"},{"type":"function_call_output","call_id":"call_1","output":"x =
      1"},{"type":"message","role":"assistant","content":"Done."},{"role":"user","content":[{"type":"input_text","text":"Read
      calc.py"}]},{"type":"function_call","status":"completed","arguments":"{\"path\":
      \"calc.py\"}","call_id":"fc_U4TsgP6DW9IYPScJ83pzywLlt8LPOM1U","name":"read"},{"type":"function_call_output","call_id":"fc_U4TsgP6DW9IYPScJ83pzywLlt8LPOM1U","output":"x
      = 2"},{"type":"message","status":"completed","id":"msg_tUXeMy4kV97P9HsuYqWuYGhFzuafGHfZ","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Done."}],"role":"assistant"},{"role":"user","content":[{"type":"input_text","text":"Tell
      me a long story about a dragon."}]},{"type":"message","role":"assistant","content":"(empty)"},{"role":"user","content":[{"type":"input_text","text":"1
      1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1
      1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1
      1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1
      1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1
      1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1
      1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1
      1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1
      1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 "}]}]}'
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      connection:
      - keep-alive
      content-length:
      - '2273'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:18431/v1/responses
  response:
    body:
      string: '{"error":{"code":400,"message":"request (927 tokens) exceeds the available
        context size (512 tokens), try increasing it","type":"exceed_context_size_error","n_prompt_tokens":927,"n_ctx":512}}'
    headers:
      access-control-allow-origin:
      - ''
      connection:
      - close
      content-length:
      - '191'
      content-type:
      - application/json; charset=utf-8
      server:
      - llama.cpp
    http_version: HTTP/1.1
    status:
      code: 400
      message: Bad Request
version: 1
