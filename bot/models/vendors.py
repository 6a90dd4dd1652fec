"""Whose a key or a host is, among those who sell access to models. A gateway is nobody's."""

import re
from typing import NamedTuple


class Vendor(NamedTuple):
    domains: str
    """A pattern for domains under which it alone serves models."""
    keys: str | None = None
    """A pattern for the start of keys that can only be its own."""


_VENDORS = {
    "anthropic": Vendor(r"anthropic\.com|claude\.googleapis\.com", "sk-ant-"),
    "openai": Vendor(r"openai\.com", r"sk-(proj-|svcacct-|admin-|\w+T3BlbkFJ)"),
    "azure": Vendor(r"(openai|cognitiveservices|ai)\.azure\.(com|us|cn)"),
    "openrouter": Vendor(r"openrouter\.ai", "sk-or-"),
    "deepseek": Vendor(r"deepseek\.com"),
    "gemini": Vendor(r"googleapis\.com", r"AIza|AQ\."),
    "Alibaba": Vendor(r"(dashscope[\w-]*|maas)\.aliyuncs\.com"),
    "Bedrock": Vendor(r"bedrock[\w-]*\.[\w-]+\.(amazonaws\.com|api\.aws)", "ABSK|bedrock-api-key-"),
    "Cerebras": Vendor(r"cerebras\.ai", "csk-"),
    "Fireworks": Vendor(r"fireworks\.ai", "fw_"),
    "Groq": Vendor(r"groq\.com", "gsk_"),
    "Hugging Face": Vendor(r"huggingface\.(co|cloud)", "hf_"),
    "NVIDIA": Vendor(r"api\.nvidia\.com", "nvapi-"),
    "Perplexity": Vendor(r"perplexity\.ai", "pplx-"),
    "xAI": Vendor(r"x\.ai", "xai-"),
    "another vendor": Vendor(
        r"(arcee|cohere|doubleword|meta|mistral|novita|sambanova|together|typesafe|z)\.ai|(avian|minimax)\.io"
        r"|(cohere|cursor|deepinfra|githubcopilot|kimi|minimaxi?|nebius|ollama|volces|xiaomimimo)\.com"
        r"|(bigmodel|moonshot|siliconflow)\.(ai|cn|com)|baseten\.co|together\.xyz|ai\.cloud\.ovh\.net"
    ),
}


def host_owner(host: str) -> str | None:
    owners = (name for name, vendor in _VENDORS.items() if re.search(rf"(^|\.)({vendor.domains})$", host))
    return next(owners, None)


def key_owner(key: str) -> str | None:
    return next(
        (name for name, vendor in _VENDORS.items() if vendor.keys and re.match(vendor.keys, key)), None
    )
