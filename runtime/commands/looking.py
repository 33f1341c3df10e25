"""Commands for the camera's picture, and for the colours and the ball that a coach teaches on it."""

from collections.abc import Callable
from sqlite3 import Connection

from touchline.ext.thumbnail import shrink
from touchline.runtime.bridge import Senses
from touchline.runtime.data import schema
from touchline.runtime.data.packing import make_pack
from touchline.runtime.data.store import Store
from touchline.runtime.link.handlers import Effect, Result, Steps, command
from touchline.runtime.link.protocol import Request
from touchline.runtime.vision import ColourTable, Sight, Vision
from touchline.runtime.vision.taught import BALL, COLOURS, Subject, Taught
from touchline.runtime.world import World

LONGEST_SIDE = 320  # pixels


class Looking:
    """The picture, colour and ball commands. Taught colours outrank the settings' `configured` table."""

    def __init__(self, world: World, vision: Vision, store: Store, configured: ColourTable | None) -> None:
        self._world, self._vision, self._store, self._configured = world, vision, store, configured
        self._taught: dict[Subject, Taught] = {}
        self._pack = make_pack()
        # The latest picture, for the next client that asks: its tick's sight, its size, and the result.
        self._pictured: tuple[Sight, int, bytes] | None = None
        for subject in (COLOURS, BALL):
            self._use(subject, *self._read(subject))

    def _read(self, subject: Subject) -> tuple[Taught, ColourTable | None]:
        """Also unpacks a colour table, which takes too long for the deciding thread."""
        taught = self._store.read(subject.current)
        return taught, ColourTable.from_bytes(taught.data) if subject is COLOURS and taught.data else None

    def _use(self, subject: Subject, taught: Taught, table: ColourTable | None) -> None:
        self._taught[subject], self._pictured = taught, None
        if subject is BALL:
            self._vision.use_ball(taught.data)
        else:
            self._table = table or self._configured
            self._vision.use_colours(self._table)

    @command(Effect.READS, {"size": schema.integer(16, LONGEST_SIDE)})
    def picture(self, request: Request, size: int = LONGEST_SIDE // 2) -> Result | bytes:
        """The latest frame. Running vision here would cost time, and change what it holds for carpet."""
        senses, sight = self._world.senses, self._world.sight
        if sight is None or senses.frame is None:
            return {"picture": None}
        if self._pictured is None or self._pictured[0] is not sight or self._pictured[1] != size:
            self._pictured = sight, size, self._pack(self._describe(senses, sight, size))
        return self._pictured[2]

    def _describe(self, senses: Senses, sight: Sight, size: int) -> Result:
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
                "colours": self._taught[COLOURS].version,
                "robots": [(*robot[:3], robot.jersey) for robot in sight.robots],
                "camera": senses.camera,
            }
        }

    @command(Effect.READS, {"of_settings": schema.boolean})
    def get_colours(self, request: Request, of_settings: bool = False) -> Result:
        table, colours = self._configured if of_settings else self._table, self._taught[COLOURS]
        return {"version": colours.version, "table": table and table.to_bytes(), "samples": colours.samples}

    @command(Effect.CHANGES, {"samples": schema.binary}, table=schema.or_none(schema.binary))
    def set_colours(self, request: Request, table: bytes | None, samples: bytes = b"") -> Steps:
        return self._put(request, COLOURS, table, samples)

    @command(Effect.CHANGES)
    def previous_colours(self, request: Request) -> Steps:
        return self._change(request, COLOURS, COLOURS.swap_with_previous)

    @command(Effect.READS)
    def get_ball(self, request: Request) -> Result:
        ball = self._taught[BALL]
        return {"version": ball.version, "weights": ball.data, "samples": ball.samples}

    @command(Effect.CHANGES, {"samples": schema.binary}, weights=schema.or_none(schema.binary))
    def set_ball(self, request: Request, weights: bytes | None, samples: bytes = b"") -> Steps:
        return self._put(request, BALL, weights, samples)

    @command(Effect.CHANGES)
    def previous_ball(self, request: Request) -> Steps:
        return self._change(request, BALL, BALL.swap_with_previous)

    def _put(self, request: Request, subject: Subject, data: bytes | None, samples: bytes) -> Steps:
        subject.check_samples(samples)
        return self._change(request, subject, lambda connection: subject.put(connection, data, samples))

    def _change(self, request: Request, subject: Subject, change: Callable[[Connection], int]) -> Steps:
        result = yield lambda: self._store.write(lambda db: {"version": change(db)}, request.key)
        self._use(subject, *(yield lambda: self._read(subject)))
        return dict(result)
