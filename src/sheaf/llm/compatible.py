"""Servers that speak OpenAI's protocol, more or less."""

from typing import Any

from openai.types.chat import ChatCompletion
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import infer_provider_class

from sheaf.llm.catalog import ModelSpec

_DIALECTS = {"deepseek": "deepseek", "qwen": "alibaba", "ollama": "ollama"}


class _Lenient(OpenAIChatModel):
    def validate_completion(self, response: ChatCompletion) -> Any:
        """Gateways and small servers leave out what the protocol requires but nobody reads."""
        response.id, response.object = response.id or "", "chat.completion"
        response.model = response.model or self.model_name
        for index, choice in enumerate(response.choices):
            choice.index, choice.message.role = index, "assistant"
        if (usage := response.usage) is not None:
            usage.prompt_tokens = usage.prompt_tokens or 0
            usage.completion_tokens = usage.completion_tokens or 0
            usage.total_tokens = usage.prompt_tokens + usage.completion_tokens
        return super().validate_completion(response)


def compatible_model(spec: ModelSpec, reach: dict[str, Any]) -> OpenAIChatModel:
    dialect = _DIALECTS.get(spec.provider, "openai")
    # The server, not a table of model names, says what it cannot do.
    profile = OpenAIModelProfile(
        supports_json_object_output=True,
        supports_image_input=spec.vision,
        may_tokenize_special_tokens_in_content=True,
    )
    if dialect in ("openai", "ollama"):
        profile["supports_json_schema_output"] = True
    return _Lenient(spec.model, provider=infer_provider_class(dialect)(**reach), profile=profile)
