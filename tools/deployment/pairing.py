"""Exchanges public keys with robots. Whoever may log in to a robot may pair with it."""

import getpass
import re
import socket
from collections.abc import Mapping, Sequence

from touchline.runtime.link.keys import (
    SECRET_FILE,
    TEAM_FILE,
    KeyPair,
    Keys,
    Peer,
    Role,
    TeamKey,
    parse_peer,
    parse_team_key,
    peer_file,
)
from touchline.tools.deployment.targets import Target

# Files come on the standard input, so that no secret shows in a list of processes. Each is a line with
# its name, its own lines, and a full stop. The robot's own key is written only if it has none.
_STORE = f"""
set -e; umask 077
mkdir -p -- "$1/keys/{Role.COACH}" "$1/keys/{Role.ROBOT}"; cd -- "$1/keys"
while read -r name; do
    while read -r line && [ "$line" != . ]; do printf '%s\\n' "$line"; done > .draft$$
    [ "$line" = . ]
    if [ "$name" = {SECRET_FILE} ] && [ -e "$name" ]; then rm .draft$$; else mv .draft$$ "$name"; fi
done
grep -e '^format = ' -e '^version = ' -e '^public = ' {SECRET_FILE}
sync
"""
_LIST = 'cd -- "$1" && ls'
_READ = '[ ! -e "$1" ] || cat -- "$1"'


def coach_name(keys: Keys) -> str:
    """The name of this computer's key. The digits keep apart two laptops that were set up alike."""
    owner = f"{getpass.getuser()}@{socket.gethostname()}".lower()
    return f"{re.sub(r'[^a-z0-9@.-]', '', owner).lstrip('@.-')[:64] or 'coach'}-{keys.own.public[:4].hex()}"


def _store(target: Target, files: Mapping[str, str]) -> str:
    """Writes key files on a robot, and gives the public part of its own."""
    text = "".join(f"{name}\n{content}.\n" for name, content in files.items())
    return target.run(_STORE, target.data_dir, given=text.encode())


def pair(keys: Keys, target: Target) -> Peer:
    # The robot's key is made here, where randomness is plentiful, and is not kept.
    coach = Peer(coach_name(keys), keys.own.public)
    files = {SECRET_FILE: KeyPair.new().file_text, peer_file(Role.COACH, coach.name): coach.file_text}
    robot = parse_peer(target.name, _store(target, files), f"the robot's {SECRET_FILE}")
    robot = robot._replace(endpoint=target.endpoint)
    keys.trust(Role.ROBOT, robot)
    return robot


def introduce(target: Target, team: Sequence[Peer]) -> None:
    _store(target, {peer_file(Role.ROBOT, robot.name): robot.file_text for robot in team})


def team_key(target: Target) -> TeamKey | None:
    text = target.run(_READ, f"{target.data_dir}/keys/{TEAM_FILE}")
    return parse_team_key(text, f"the robot's {TEAM_FILE}") if text else None


def give_team_key(target: Target, key: TeamKey) -> None:
    _store(target, {TEAM_FILE: key.file_text})


def paired(target: Target, role: Role) -> list[str]:
    return [name.removesuffix(".key") for name in target.run(_LIST, f"{target.data_dir}/keys/{role}").split()]


def revoke(target: Target, name: str) -> list[str]:
    """Removes the key of this name, if the robot has one. Gives the names of all that it had."""
    known = {each: role for role in Role for each in paired(target, role)}
    if name in known:
        target.run('rm -- "$1" && sync', f"{target.data_dir}/keys/{peer_file(known[name], name)}")
    return list(known)
