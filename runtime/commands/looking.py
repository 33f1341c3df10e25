"""Commands for the camera's picture, and for the colours that a coach teaches on it."""

from collections.abc import Callable
from sqlite3 import Connection

from touchline.ext.thumbnail import shrink
from touchline.runtime.data import schema
from touchline.runtime.data.store import Store
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.handlers import Effect, Result, Steps, command
from touchline.runtime.link.protocol import Request
from touchline.runtime.vision import ColourTable, Vision, taught
from touchline.runtime.world import World

LONGEST_SIDE = 320  # pixels


class Looking:
    """The picture and colour commands. Taught colours outrank the `configured` table of the settings."""

    def __init__(self, world: World, vision: Vision, store: Store, configured: ColourTable | None) -> None:
        self._world, self._vision, self._store, self._configured = world, vision, store, configured
        self._use(store.read(taught.current))

    def _use(self, colours: taught.TaughtColours) -> None:
        self._taught, self._table = colours, colours.table or self._configured
        self._vision.use_colours(self._table)

    @command(Effect.READS, {"size": schema.integer(16, LONGEST_SIDE)})
    def picture(self, request: Request, size: int = LONGEST_SIDE // 2) -> Result:
        """The latest frame. Running vision here would cost time, and change what it holds for carpet."""
        senses, sight = self._world.senses, self._world.sight
        if sight is None:
            return {"picture": None}
        step, width, height, pixels = shrink(senses.frame, size)
        return {
            "picture": {
                "width": width,
                "height": height,
                "step": step,
                "pixels": pixels,
                "free_rows": sight.rows.tolist(),
                "ball": sight.ball and sight.ball[:3],
                "posts": [post[:3] for post in sight.posts],
                "colours": self._taught.version,
                "robots": [(*robot[:3], robot.jersey) for robot in sight.robots],
            }
        }

    @command(Effect.READS)
    def get_colours(self, request: Request) -> Result:
        table, colours = self._table, self._taught
        return {"version": colours.version, "table": table and table.to_bytes(), "samples": colours.samples}

    @command(Effect.CHANGES, {"samples": schema.binary}, table=schema.or_none(schema.binary))
    def set_colours(self, request: Request, table: bytes | None, samples: bytes = b"") -> Steps:
        if len(samples) % 4 or len(samples) > 4 * taught.MAX_SAMPLES:
            raise TouchlineError(f"samples must be 4 bytes each, and at most {taught.MAX_SAMPLES}", "invalid")
        return self._change(request, lambda connection: taught.put(connection, table, samples))

    @command(Effect.CHANGES)
    def previous_colours(self, request: Request) -> Steps:
        return self._change(request, taught.swap_with_previous)

    def _change(self, request: Request, change: Callable[[Connection], int]) -> Steps:
        result = yield lambda: self._store.write(lambda db: {"version": change(db)}, request.key)
        self._use((yield lambda: self._store.read(taught.current)))
        return dict(result)
