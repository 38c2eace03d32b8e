"""A slow network between the browser and a test's own server."""

import asyncio
import contextlib
import threading
import time

SECONDS = 0.08


class Delayed:
    """Stands in for `server`, and holds every byte, a WebSocket's too, for 80 ms each way."""

    def __init__(self, server):
        self._server, self._loop = server, asyncio.new_event_loop()
        self.db = server.db

    def __enter__(self):
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._listener = self._wait(asyncio.start_server(self._connect, "127.0.0.1", 0))
        self.port = self._listener.sockets[0].getsockname()[1]
        self.url = self._server.url.replace(f":{self._server.port}", f":{self.port}")
        return self

    def __exit__(self, *details):
        self._wait(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _wait(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _close(self):
        self._listener.close()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _connect(self, from_browser, to_browser):
        with contextlib.closing(to_browser), contextlib.suppress(OSError, asyncio.CancelledError):
            from_server, to_server = await asyncio.open_connection("127.0.0.1", self._server.port)
            await asyncio.gather(_carry(from_browser, to_server), _carry(from_server, to_browser))


async def _carry(reader, writer):
    held = asyncio.Queue()

    async def take():
        with contextlib.suppress(OSError):
            while data := await reader.read(1 << 16):
                held.put_nowait((time.monotonic() + SECONDS, data))
        held.put_nowait(None)

    async def give():
        while item := await held.get():
            await asyncio.sleep(item[0] - time.monotonic())
            writer.write(item[1])
        writer.close()

    with contextlib.closing(writer):
        await asyncio.gather(take(), give())
