"""Films one player of a simulated match, with all that it hears, for `counted.py` to play again."""

import msgpack

from tests.cross.playback import READINGS
from touchline.runtime.world import GameState
from touchline.tools.match import Match

PLAYER = 2


def film_match(path, ticks):
    """From the kick-off of two hand-coded teams. What is not the bridge's goes in `path`.heard."""
    match = Match("hand-coded", "hand-coded", league="spl", players=4)
    agent, heard = match.players[0, PLAYER].agent, []
    while agent.world.game.state != GameState.PLAYING:
        match.tick()
    team, number = agent.team, match.controller.board.sides[0].number
    start = {"time": agent.clock.now(), "state": agent.save(), "formation": team.formation, "team": number}
    start = msgpack.packb(start | {"player": PLAYER}, default=lambda buffer: buffer.tolist())

    def overhear(owner, method, sender):
        send = getattr(owner, method)
        setattr(owner, method, lambda data: (heard[-1].append((sender, data)), send(data)))

    overhear(match._announcer, "send", None)
    for (side, player), runtime in match.players.items():
        if side == 0 and player != PLAYER:
            overhear(runtime.agent.team.radio, "send", player)
    frame = bytes(240 * 320 * 2)
    with path.open("wb") as file:
        for _ in range(ticks):
            heard.append([])
            match.tick()
            senses = agent.world.senses
            frame = frame if senses.frame is None else bytes(senses.frame)
            file.write(READINGS.pack(*senses.camera, *senses.odometry, senses.busy) + frame)
    path.with_suffix(".heard").write_bytes(msgpack.packb((start, heard)))
