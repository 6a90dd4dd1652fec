"""Provider-neutral messages, one adapter a wire format, retries and prices."""
