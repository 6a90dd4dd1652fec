interactions:
- request:
    body: '{"model":"local","stream":true,"max_tokens":40,"stream_options":{"include_usage":true},"tools":[{"type":"function","function":{"name":"read","description":"Read
      a file.","parameters":{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}}}],"messages":[{"role":"system","content":"Be
      brief."},{"role":"user","content":"Read a.py"},{"role":"assistant","content":null,"tool_calls":[{"id":"call_0","type":"function","function":{"name":"read","arguments":"{\"path\":
      \"a.py\"}"}}]},{"role":"tool","tool_call_id":"call_0","content":"x = 1"},{"role":"assistant","content":"Done."},{"role":"user","content":"Read
      b.py"},{"role":"assistant","content":null,"tool_calls":[{"id":"call_1","type":"function","function":{"name":"read","arguments":"{\"path\":
      \"b.py\"}"}}]},{"role":"tool","tool_call_id":"call_1","content":"x = 1"},{"role":"assistant","content":"Done."},{"role":"user","content":"Read
      calc.py"}]}'
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      connection:
      - keep-alive
      content-length:
      - '922'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:18431/v1/chat/completions
  response:
    body:
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798900209,"id":"chatcmpl-tPCVQRwBmtSg89KLe6z7Bg9uOECWMTbb","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"Fm9xP6qTTrBM3Vwxl8AKUo2uBeKawOEx","type":"function","function":{"name":"read","arguments":"{"}}]}}],"created":1798900211,"id":"chatcmpl-tPCVQRwBmtSg89KLe6z7Bg9uOECWMTbb","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798900211,"id":"chatcmpl-tPCVQRwBmtSg89KLe6z7Bg9uOECWMTbb","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"path"}}]}}],"created":1798900211,"id":"chatcmpl-tPCVQRwBmtSg89KLe6z7Bg9uOECWMTbb","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798900212,"id":"chatcmpl-tPCVQRwBmtSg89KLe6z7Bg9uOECWMTbb","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"
        \""}}]}}],"created":1798900212,"id":"chatcmpl-tPCVQRwBmtSg89KLe6z7Bg9uOECWMTbb","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"calc"}}]}}],"created":1798900212,"id":"chatcmpl-tPCVQRwBmtSg89KLe6z7Bg9uOECWMTbb","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"."}}]}}],"created":1798900212,"id":"chatcmpl-tPCVQRwBmtSg89KLe6z7Bg9uOECWMTbb","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"py"}}]}}],"created":1798900212,"id":"chatcmpl-tPCVQRwBmtSg89KLe6z7Bg9uOECWMTbb","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798900212,"id":"chatcmpl-tPCVQRwBmtSg89KLe6z7Bg9uOECWMTbb","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]}}],"created":1798900212,"id":"chatcmpl-tPCVQRwBmtSg89KLe6z7Bg9uOECWMTbb","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798900213,"id":"chatcmpl-tPCVQRwBmtSg89KLe6z7Bg9uOECWMTbb","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[],"created":1798900213,"id":"chatcmpl-tPCVQRwBmtSg89KLe6z7Bg9uOECWMTbb","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":31,"prompt_tokens":246,"total_tokens":277,"prompt_tokens_details":{"cached_tokens":245}},"timings":{"cache_n":245,"prompt_n":1,"prompt_ms":129.828,"prompt_per_token_ms":129.828,"prompt_per_second":7.702498690575222,"predicted_n":31,"predicted_ms":4097.972,"predicted_per_token_ms":132.1926451612903,"predicted_per_second":7.564717377278322}}


        data: [DONE]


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
    body: '{"model":"local","stream":true,"max_tokens":40,"stream_options":{"include_usage":true},"tools":[{"type":"function","function":{"name":"read","description":"Read
      a file.","parameters":{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}}}],"messages":[{"role":"system","content":"Be
      brief."},{"role":"user","content":"Read a.py"},{"role":"assistant","content":null,"tool_calls":[{"id":"call_0","type":"function","function":{"name":"read","arguments":"{\"path\":
      \"a.py\"}"}}]},{"role":"tool","tool_call_id":"call_0","content":"x = 1"},{"role":"assistant","content":"Done."},{"role":"user","content":"Read
      b.py"},{"role":"assistant","content":null,"tool_calls":[{"id":"call_1","type":"function","function":{"name":"read","arguments":"{\"path\":
      \"b.py\"}"}}]},{"role":"tool","tool_call_id":"call_1","content":"x = 1"},{"role":"assistant","content":"Done."},{"role":"user","content":"Read
      calc.py"},{"role":"assistant","content":null,"tool_calls":[{"id":"Fm9xP6qTTrBM3Vwxl8AKUo2uBeKawOEx","type":"function","function":{"name":"read","arguments":"{\"path\":
      \"calc.py\"}"}}]},{"role":"tool","tool_call_id":"Fm9xP6qTTrBM3Vwxl8AKUo2uBeKawOEx","content":"x
      = 2"}]}'
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      connection:
      - keep-alive
      content-length:
      - '1182'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:18431/v1/chat/completions
  response:
    body:
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798900215,"id":"chatcmpl-KQ2CikyVzb6bjVP1YrhvfgsdPFfLxBic","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Done"}}],"created":1798900215,"id":"chatcmpl-KQ2CikyVzb6bjVP1YrhvfgsdPFfLxBic","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798900215,"id":"chatcmpl-KQ2CikyVzb6bjVP1YrhvfgsdPFfLxBic","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798900215,"id":"chatcmpl-KQ2CikyVzb6bjVP1YrhvfgsdPFfLxBic","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[],"created":1798900215,"id":"chatcmpl-KQ2CikyVzb6bjVP1YrhvfgsdPFfLxBic","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":3,"prompt_tokens":291,"total_tokens":294,"prompt_tokens_details":{"cached_tokens":276}},"timings":{"cache_n":276,"prompt_n":15,"prompt_ms":1515.241,"prompt_per_token_ms":101.01606666666666,"prompt_per_second":9.899415340529988,"predicted_n":3,"predicted_ms":380.286,"predicted_per_token_ms":126.762,"predicted_per_second":7.888799482494754}}


        data: [DONE]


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
    body: '{"model":"local","stream":true,"max_tokens":3,"stream_options":{"include_usage":true},"tools":[{"type":"function","function":{"name":"read","description":"Read
      a file.","parameters":{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}}}],"messages":[{"role":"system","content":"Be
      brief."},{"role":"user","content":"Read a.py"},{"role":"assistant","content":null,"tool_calls":[{"id":"call_0","type":"function","function":{"name":"read","arguments":"{\"path\":
      \"a.py\"}"}}]},{"role":"tool","tool_call_id":"call_0","content":"x = 1"},{"role":"assistant","content":"Done."},{"role":"user","content":"Read
      b.py"},{"role":"assistant","content":null,"tool_calls":[{"id":"call_1","type":"function","function":{"name":"read","arguments":"{\"path\":
      \"b.py\"}"}}]},{"role":"tool","tool_call_id":"call_1","content":"x = 1"},{"role":"assistant","content":"Done."},{"role":"user","content":"Read
      calc.py"},{"role":"assistant","content":null,"tool_calls":[{"id":"Fm9xP6qTTrBM3Vwxl8AKUo2uBeKawOEx","type":"function","function":{"name":"read","arguments":"{\"path\":
      \"calc.py\"}"}}]},{"role":"tool","tool_call_id":"Fm9xP6qTTrBM3Vwxl8AKUo2uBeKawOEx","content":"x
      = 2"},{"role":"assistant","content":"Done."},{"role":"user","content":"Tell
      me a long story about a dragon."}]}'
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      connection:
      - keep-alive
      content-length:
      - '1285'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:18431/v1/chat/completions
  response:
    body:
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798900218,"id":"chatcmpl-Wt7BjNqbb5toCX8D1gSZPAMsP7WUHCZv","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"length","index":0,"delta":{}}],"created":1798900218,"id":"chatcmpl-Wt7BjNqbb5toCX8D1gSZPAMsP7WUHCZv","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[],"created":1798900218,"id":"chatcmpl-Wt7BjNqbb5toCX8D1gSZPAMsP7WUHCZv","model":"local","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":3,"prompt_tokens":313,"total_tokens":316,"prompt_tokens_details":{"cached_tokens":293}},"timings":{"cache_n":293,"prompt_n":20,"prompt_ms":2794.61,"prompt_per_token_ms":139.7305,"prompt_per_second":7.156633662657759,"predicted_n":3,"predicted_ms":378.17,"predicted_per_token_ms":126.05666666666667,"predicted_per_second":7.932940212073934}}


        data: [DONE]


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
    body: '{"model":"local","stream":true,"max_tokens":40,"stream_options":{"include_usage":true},"tools":[{"type":"function","function":{"name":"read","description":"Read
      a file.","parameters":{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}}}],"messages":[{"role":"system","content":"Be
      brief."},{"role":"user","content":"Read a.py"},{"role":"assistant","content":null,"tool_calls":[{"id":"call_0","type":"function","function":{"name":"read","arguments":"{\"path\":
      \"a.py\"}"}}]},{"role":"tool","tool_call_id":"call_0","content":"x = 1"},{"role":"assistant","content":"Done."},{"role":"user","content":"Read
      b.py"},{"role":"assistant","content":null,"tool_calls":[{"id":"call_1","type":"function","function":{"name":"read","arguments":"{\"path\":
      \"b.py\"}"}}]},{"role":"tool","tool_call_id":"call_1","content":"x = 1"},{"role":"assistant","content":"Done."},{"role":"user","content":"Read
      calc.py"},{"role":"assistant","content":null,"tool_calls":[{"id":"Fm9xP6qTTrBM3Vwxl8AKUo2uBeKawOEx","type":"function","function":{"name":"read","arguments":"{\"path\":
      \"calc.py\"}"}}]},{"role":"tool","tool_call_id":"Fm9xP6qTTrBM3Vwxl8AKUo2uBeKawOEx","content":"x
      = 2"},{"role":"assistant","content":"Done."},{"role":"user","content":"Tell
      me a long story about a dragon."},{"role":"assistant","content":"(empty)"},{"role":"user","content":"1
      1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1
      1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1
      1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1
      1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1
      1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1
      1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1
      1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1
      1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 "}]}'
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      connection:
      - keep-alive
      content-length:
      - '1956'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:18431/v1/chat/completions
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
