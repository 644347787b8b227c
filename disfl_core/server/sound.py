"""A recording's way to the browser and from it. Neither holds the file in memory."""

from collections.abc import Callable

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response

from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import get_document
from disfl_core.annotation.store.recordings import add_recording
from disfl_core.errors import DisflError
from disfl_core.recordings.pairing import SoundFile
from disfl_core.server.answers import as_json, for_holder
from disfl_core.server.listening import required_sound
from disfl_core.server.sign_in import SignIn
from disfl_core.server.visitors import browser_key

LARGEST_GIGABYTES = 8


async def exchange(request: Request, sign_in: Callable[[], SignIn | None]) -> Response:
    """GET plays a document's recording, in ranges, and PUT gives it one. An `<audio>` can send no header."""
    token, browser = request.query_params.get("token", ""), browser_key(request.cookies)
    document = min(request.path_params["document"], 2**31 - 1)

    def play(database: Database, person: Person) -> Response:
        sound = required_sound(database, get_document(database, person, document))
        return FileResponse(sound, media_type="audio/wav", headers={"Cache-Control": "no-store"})

    def admit(database: Database, person: Person) -> Response:
        get_document(database, person, document).project.require_owner("add a recording")
        length = request.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > LARGEST_GIGABYTES * 10**9:
            raise DisflError(f"a recording can have at most {LARGEST_GIGABYTES} GB")
        return as_json({})

    def add(database: Database, person: Person) -> Response:
        add_recording(database, get_document(database, person, document), file)
        return as_json({})

    answer = await run_in_threadpool(for_holder, token, browser, sign_in, admit if request.method == "PUT" else play)
    if request.method != "PUT" or answer.status_code != 200:
        return answer
    file = SoundFile.temporary(request.query_params.get("name", "")[-200:] or "The recording")
    try:
        with file.path.open("wb") as copy:
            async for piece in request.stream():
                copy.write(piece)
    except (OSError, ClientDisconnect) as error:
        return as_json({"error": f"{file.name} could not be received: {error}"}, 400)
    return await run_in_threadpool(for_holder, token, browser, sign_in, add)
