interactions:
- request:
    body: '{"model":"local","stream":true,"max_tokens":40,"cache_control":{"type":"ephemeral"},"system":[{"type":"text","text":"Be
      brief.","cache_control":{"type":"ephemeral"}}],"tools":[{"name":"read","description":"Read
      a file.","input_schema":{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}}],"messages":[{"role":"user","content":[{"type":"text","text":"Read
      a.py"}]},{"role":"assistant","content":[{"type":"tool_use","id":"call_0","name":"read","input":{"path":"a.py"}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"call_0","content":"x
      = 1"}]},{"role":"assistant","content":[{"type":"text","text":"Done."}]},{"role":"user","content":[{"type":"text","text":"Read
      b.py"}]},{"role":"assistant","content":[{"type":"tool_use","id":"call_1","name":"read","input":{"path":"b.py"}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"call_1","content":"x
      = 1"}]},{"role":"assistant","content":[{"type":"text","text":"Done."}]},{"role":"user","content":[{"type":"text","text":"Read
      calc.py"}]}]}'
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      anthropic-version:
      - '2026-10-21'
      connection:
      - keep-alive
      content-length:
      - '1042'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:18431/v1/messages
  response:
    body:
      string: 'event: message_start

        data: {"type":"message_start","message":{"id":"chatcmpl-sgZPWYlDA4yH0pNtdd9apInb4oVeSmKZ","type":"message","role":"assistant","content":[],"model":"local","stop_reason":null,"stop_sequence":null,"usage":{"cache_read_input_tokens":245,"input_tokens":1,"output_tokens":0}}}


        event: content_block_start

        data: {"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"rEJGfCrHZWI8WATAsBd2Sth8iBU3DAyf","name":"read"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"\""}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"path"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"\":"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"
        \""}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"calc"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"."}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"py"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"\""}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"}"}}


        event: content_block_stop

        data: {"type":"content_block_stop","index":0}


        event: message_delta

        data: {"type":"message_delta","delta":{"stop_reason":"tool_use","stop_sequence":null},"usage":{"output_tokens":31}}


        event: message_stop

        data: {"type":"message_stop"}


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
    body: '{"model":"local","stream":true,"max_tokens":40,"cache_control":{"type":"ephemeral"},"system":[{"type":"text","text":"Be
      brief.","cache_control":{"type":"ephemeral"}}],"tools":[{"name":"read","description":"Read
      a file.","input_schema":{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}}],"messages":[{"role":"user","content":[{"type":"text","text":"Read
      a.py"}]},{"role":"assistant","content":[{"type":"tool_use","id":"call_0","name":"read","input":{"path":"a.py"}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"call_0","content":"x
      = 1"}]},{"role":"assistant","content":[{"type":"text","text":"Done."}]},{"role":"user","content":[{"type":"text","text":"Read
      b.py"}]},{"role":"assistant","content":[{"type":"tool_use","id":"call_1","name":"read","input":{"path":"b.py"}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"call_1","content":"x
      = 1"}]},{"role":"assistant","content":[{"type":"text","text":"Done."}]},{"role":"user","content":[{"type":"text","text":"Read
      calc.py"}]},{"role":"assistant","content":[{"type":"tool_use","id":"rEJGfCrHZWI8WATAsBd2Sth8iBU3DAyf","name":"read","input":{"path":"calc.py"}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"rEJGfCrHZWI8WATAsBd2Sth8iBU3DAyf","content":"x
      = 2"}]}]}'
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      anthropic-version:
      - '2026-10-21'
      connection:
      - keep-alive
      content-length:
      - '1294'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:18431/v1/messages
  response:
    body:
      string: 'event: message_start

        data: {"type":"message_start","message":{"id":"chatcmpl-p6OhInHDjBsRsRo1ZlfoFmy8lWgiRXBu","type":"message","role":"assistant","content":[],"model":"local","stop_reason":null,"stop_sequence":null,"usage":{"cache_read_input_tokens":276,"input_tokens":15,"output_tokens":0}}}


        event: content_block_start

        data: {"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Done"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"."}}


        event: content_block_stop

        data: {"type":"content_block_stop","index":0}


        event: message_delta

        data: {"type":"message_delta","delta":{"stop_reason":"end_turn","stop_sequence":null},"usage":{"output_tokens":3}}


        event: message_stop

        data: {"type":"message_stop"}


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
    body: '{"model":"local","stream":true,"max_tokens":3,"cache_control":{"type":"ephemeral"},"system":[{"type":"text","text":"Be
      brief.","cache_control":{"type":"ephemeral"}}],"tools":[{"name":"read","description":"Read
      a file.","input_schema":{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}}],"messages":[{"role":"user","content":[{"type":"text","text":"Read
      a.py"}]},{"role":"assistant","content":[{"type":"tool_use","id":"call_0","name":"read","input":{"path":"a.py"}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"call_0","content":"x
      = 1"}]},{"role":"assistant","content":[{"type":"text","text":"Done."}]},{"role":"user","content":[{"type":"text","text":"Read
      b.py"}]},{"role":"assistant","content":[{"type":"tool_use","id":"call_1","name":"read","input":{"path":"b.py"}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"call_1","content":"x
      = 1"}]},{"role":"assistant","content":[{"type":"text","text":"Done."}]},{"role":"user","content":[{"type":"text","text":"Read
      calc.py"}]},{"role":"assistant","content":[{"type":"tool_use","id":"rEJGfCrHZWI8WATAsBd2Sth8iBU3DAyf","name":"read","input":{"path":"calc.py"}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"rEJGfCrHZWI8WATAsBd2Sth8iBU3DAyf","content":"x
      = 2"}]},{"role":"assistant","content":[{"type":"text","text":"Done."}]},{"role":"user","content":[{"type":"text","text":"Tell
      me a long story about a dragon."}]}]}'
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      anthropic-version:
      - '2026-10-21'
      connection:
      - keep-alive
      content-length:
      - '1447'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:18431/v1/messages
  response:
    body:
      string: 'event: message_start

        data: {"type":"message_start","message":{"id":"chatcmpl-OcpzZp5ubeAwshVLJR6kCdc2AlHPqsxo","type":"message","role":"assistant","content":[],"model":"local","stop_reason":null,"stop_sequence":null,"usage":{"cache_read_input_tokens":293,"input_tokens":20,"output_tokens":0}}}


        event: message_delta

        data: {"type":"message_delta","delta":{"stop_reason":"max_tokens","stop_sequence":null},"usage":{"output_tokens":3}}


        event: message_stop

        data: {"type":"message_stop"}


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
    body: '{"model":"local","stream":true,"max_tokens":40,"cache_control":{"type":"ephemeral"},"system":[{"type":"text","text":"Be
      brief.","cache_control":{"type":"ephemeral"}}],"tools":[{"name":"read","description":"Read
      a file.","input_schema":{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}}],"messages":[{"role":"user","content":[{"type":"text","text":"Read
      a.py"}]},{"role":"assistant","content":[{"type":"tool_use","id":"call_0","name":"read","input":{"path":"a.py"}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"call_0","content":"x
      = 1"}]},{"role":"assistant","content":[{"type":"text","text":"Done."}]},{"role":"user","content":[{"type":"text","text":"Read
      b.py"}]},{"role":"assistant","content":[{"type":"tool_use","id":"call_1","name":"read","input":{"path":"b.py"}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"call_1","content":"x
      = 1"}]},{"role":"assistant","content":[{"type":"text","text":"Done."}]},{"role":"user","content":[{"type":"text","text":"Read
      calc.py"}]},{"role":"assistant","content":[{"type":"tool_use","id":"rEJGfCrHZWI8WATAsBd2Sth8iBU3DAyf","name":"read","input":{"path":"calc.py"}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"rEJGfCrHZWI8WATAsBd2Sth8iBU3DAyf","content":"x
      = 2"}]},{"role":"assistant","content":[{"type":"text","text":"Done."}]},{"role":"user","content":[{"type":"text","text":"Tell
      me a long story about a dragon."}]},{"role":"assistant","content":[{"type":"text","text":"(empty)"}]},{"role":"user","content":[{"type":"text","text":"1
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
      anthropic-version:
      - '2026-10-21'
      connection:
      - keep-alive
      content-length:
      - '2168'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:18431/v1/messages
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
