"""The `llm` dialog, with a model that insists on the order of the roles."""

from aiohttp import web

from tests.conformance.peers import SECRET, Speech
from tests.conformance.peers.hosted import OpenAiPipeline
from tests.conformance.peers.scripted import DialogAnswer
from tests.dialog.scripted_model import event
from tests.dialog.vendor_models import Mistral, refusal
from tests.support.waiting import until


class ModelAnswer(DialogAnswer):
    def __init__(self, model):
        super().__init__()
        self._model, self._number, self._turns = model, len(model.requests), len(model.history)

    async def heard_s(self):
        await until(lambda: len(self._model.requests) > self._number)
        said = [text for role, text in self._model.history[self._turns :] if role == "assistant"]
        return Speech.of(" ".join(said)).seconds


class DrivenModel(Mistral):
    def __init__(self, peer):
        super().__init__()
        self.peer, self.is_down = peer, False

    def objection(self, body):
        self.replies.append(None)
        if self.peer.refusing:
            return refusal(f"Incorrect API key provided: {SECRET}.", 401)
        return refusal("Overloaded.", 503) if self.is_down else super().objection(body)

    async def _stream(self, request, reply):
        self.peer.latest = answer = ModelAnswer(self)
        self.peer.answers.put_nowait(answer)
        await (response := web.StreamResponse(headers={"Content-Type": "text/event-stream"})).prepare(request)
        async for text in answer.text():
            await response.write(event({"content": text}))
        if not self.is_down:
            await response.write(event({}, "stop"))
        return response


class LanguageModelPipeline(OpenAiPipeline):
    name = "pipeline_llm"

    async def start(self):
        self.model = await self.stack.enter_async_context(DrivenModel(self))
        dialog = {"type": "llm", "base_url": self.model.url, "model": "m", "api_key": SECRET}
        patient = {"timeout_s": 60, "slow_s": 60, "silence_s": 60}
        return {"backend": {"dialog": dialog | patient}, **await self.engines()}

    async def context(self):
        return self.model.system

    async def fail(self):
        self.model.is_down = True
        await self.latest.end()
