"""Two emulated robots and a laptop, on a network that exists only in namespaces made here.

"nao" has systemd as its first process and BusyBox's tools, and is reached on the laptop's loopback.
"darwin" has no service manager and GNU's tools, and is reached through a virtual cable.
"""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

from tests.support.rigs import ROOT, TOUCHLINE, wait_until

ROBOT_ROOT = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"), "touchline-tests/robot-root").expanduser()
ADDRESSES = {"nao": "127.0.0.1", "darwin": "10.75.0.2"}
SSHD = "/usr/sbin/sshd -D -e -f /etc/sshd_config"
UNITS = {
    "boot.target": "[Unit]\nWants=sshd.service user.service",
    "sshd.service": f"[Unit]\nDefaultDependencies=no\n[Service]\nExecStart={SSHD}",
    "user.service": "[Unit]\nDefaultDependencies=no\n[Service]\nUser=nao\nDelegate=yes\nType=notify\n"
    "RuntimeDirectory=user/1000\nEnvironment=XDG_RUNTIME_DIR=/run/user/1000\n"
    "ExecStart=/lib/systemd/systemd --user",
}
FIRST_PROCESS = {
    "nao": ["SYSTEMD_UNIT_PATH=/etc/units", "/lib/systemd/systemd", "--system", "--unit=boot.target"],
    # The shell stays, to reap orphans.
    "darwin": ["sh", "-c", f'for each in /etc/local.d/*.start; do "$each"; done; {SSHD}; exit'],
}


def output(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


class Network(ExitStack):
    """A network namespace. `enter` is the prefix that runs a command in it."""

    def __init__(self):
        super().__init__()
        holder = ["unshare", "--net", "sh", "-c", "ip link set lo up && echo up && exec cat"]
        self.holder = self.enter_context(
            subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )
        assert self.holder.stdout.readline() == b"up\n"
        self.enter = ["nsenter", f"--net=/proc/{self.holder.pid}/ns/net"]

    def ip(self, words):
        output(*self.enter, "ip", *words.split())


class Robot(ExitStack):
    def __init__(self, name, lab, network):
        super().__init__()
        self.name, self._lab, self.network, self._disk = name, lab, network, lab.folder / name
        self.home = self._disk / "home" / name
        self._lay_out_disk()
        mounts = (line.split() for line in Path("/proc/mounts").read_text().splitlines())
        cgroups = next(Path(place) for _, place, kind, *_ in mounts if kind == "cgroup2")
        self._cgroup = cgroups / f"touchline-test-{os.getpid()}-{name}"
        self._power_on()
        self.callback(self._power_off)

    def _lay_out_disk(self):
        etc, tools, key = self._disk / "etc", self._disk / "bin", self._lab.folder / "key"
        files = {
            "passwd": f"root:x:0:0::/home:/bin/sh\nsshd:x:100:100::/run/sshd:/bin/false\n"
            f"{self.name}:x:1000:1000::/home/{self.name}:/bin/sh",
            "group": f"root:x:0:\n{self.name}:x:1000:",
            "machine-id": os.urandom(16).hex(),
            "os-release": "ID=robot",
            "authorized_keys": key.with_suffix(".pub").read_text(),
            "sshd_config": "HostKey /etc/host_key\nAuthorizedKeysFile /etc/authorized_keys\nUsePAM no",
            "pam.d/su-l": "auth sufficient pam_rootok.so\naccount required pam_permit.so\n"
            "session required pam_permit.so",
            "local.d/README": "",
            "init.d/README": "",
            **{f"units/{name}": text for name, text in UNITS.items()},
        }
        for name, text in files.items():
            (etc / name).parent.mkdir(parents=True, exist_ok=True)
            (etc / name).write_text(text + "\n")
        shutil.copy(key, etc / "host_key")
        self.home.mkdir(parents=True)
        os.chown(self.home, 1000, 1000)
        tools.mkdir()
        applets = output("chroot", ROBOT_ROOT, "/bin/busybox", "--list").split()
        for applet in applets if self.name == "nao" else ["awk"]:
            (tools / applet).symlink_to("/bin/busybox")

    def _power_on(self):
        self._cgroup.mkdir()
        join = "sh", "-c", 'echo $$ > "$0/cgroup.procs" && exec "$@"', self._cgroup
        spaces = "unshare", "--mount", "--pid", "--ipc", "--uts", "--cgroup", "--fork", "--kill-child"
        boot = "sh", Path(__file__).with_name("boot.sh"), ROBOT_ROOT, self._disk, *FIRST_PROCESS[self.name]
        self._process = subprocess.Popen(
            [*join, *self.network.enter, *spaces, *boot], stdin=subprocess.DEVNULL
        )
        ready = "test -S /run/user/1000/systemd/private" if self.name == "nao" else "true"
        try:
            wait_until(lambda: subprocess.run(self._ssh(ready), capture_output=True).returncode == 0)
        except BaseException:
            self._power_off()
            raise

    def _power_off(self):
        self._process.kill()
        self._process.wait()
        wait_until(lambda: "populated 0" in (self._cgroup / "cgroup.events").read_text())
        for folder, _, _ in os.walk(self._cgroup, topdown=False):
            Path(folder).rmdir()

    def power_cycle(self):
        self._power_off()
        self._power_on()

    def _ssh(self, script, user=None):
        login = f"{user or self.name}@{self.name}"
        return [*self._lab.network.enter, "ssh", "-n", "-F", self._lab.ssh_config, login, script]

    def shell(self, script, user=None):
        return output(*self._ssh(f"export XDG_RUNTIME_DIR=/run/user/1000; {script}", user))

    def ask(self, *arguments):
        return json.loads(self._lab.succeed(*arguments, "--connect", self.name, "--timeout", 60, "--json"))

    @property
    def release(self):
        return (self.home / "touchline/current").readlink().name

    @property
    def log(self):
        return (self.home / "touchline/log").read_text()


class Lab(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.ssh_config = folder, folder / "ssh_config"
        output("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key")
        (folder / "known_hosts").write_text("* " + (folder / "key.pub").read_text())
        self.ssh_config.write_text(
            f"IdentityFile {folder}/key\nIdentitiesOnly yes\nIdentityAgent none\nBatchMode yes\n"
            f"UserKnownHostsFile {folder}/known_hosts\nKexAlgorithms curve25519-sha256\n"
            + "".join(
                f"Host {name}\nHostName {address}\nUser {name}\n" for name, address in ADDRESSES.items()
            )
        )
        with ExitStack() as parts:
            self.network, far = parts.enter_context(Network()), parts.enter_context(Network())
            self.network.ip(f"link add cable type veth peer name cable netns {far.holder.pid}")
            for number, end in enumerate((self.network, far), 1):
                end.ip(f"address add 10.75.0.{number}/24 dev cable")
                end.ip("link set cable up")
            self.robots = {
                name: parts.enter_context(Robot(name, self, network))
                for name, network in [("nao", self.network), ("darwin", far)]
            }
            self.push(parts.pop_all())

    def start(self, *arguments, laptop="laptop"):
        """A touchline command on the laptop, or on another with keys of its own."""
        return subprocess.Popen(
            [*self.network.enter, TOUCHLINE, *map(str, arguments)],
            env=os.environ | {"TOUCHLINE_KEYS": str(self.folder / laptop)},
            cwd=ROOT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def finish(self, code, *arguments, **options):
        with self.start(*arguments, **options) as process:
            said, complained = process.communicate()
        assert process.returncode == code and "Traceback" not in complained.split("FAILED")[0], complained
        return complained if code else said

    def succeed(self, *arguments, **options):
        return self.finish(0, *arguments, **options)

    def fail(self, *arguments, **options):
        return self.finish(1, *arguments, **options)
