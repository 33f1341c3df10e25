# Runs on the robot, under any POSIX shell: makes the release $1 current, or with "previous" the one before.
# It prints "started" and waits at most $2 seconds to read "keep". Anything else, a lost connection
# included, brings the earlier release back. It is sent after the functions of boot/restore.
set -e
trap '' HUP PIPE
cd "$HOME/touchline"
account=$(id -un)
export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-/run/user/$(id -u)}"
manager=init
if systemctl --user show-environment >/dev/null 2>&1; then manager=systemd; fi

fail() {
    echo "$*" >&2
    exit 1
}

stop() {
    if [ $manager = systemd ] && [ -e "$units/touchline.service" ]; then systemctl --user stop touchline; fi
    if [ -e current ]; then sh current/touchline.init stop; fi
}

start() {
    if [ $manager = init ]; then
        sh current/touchline.init start 2>/dev/null
    else
        install_unit &&
            systemctl --user daemon-reload &&
            systemctl --user -q enable touchline &&
            systemctl --user start touchline 2>/dev/null
    fi
}

roll_back() {
    stop
    # What the new release logged, without the repeats of its restarts.
    awk -v ours="release ${new##*/}" '/^--- /{ on = index($0, ours); next } on && !seen[$0]++' log 2>/dev/null |
        tail -n 15 >&2
    if ! restore; then
        echo "Cannot roll back, so touchline is stopped. Is the disk full?" >&2
    elif [ -z "$old" ]; then
        echo "There is no earlier release, so touchline is stopped." >&2
    elif start; then
        echo "Rolled back: release ${old##*/} runs again." >&2
    else
        echo "Rolled back to release ${old##*/}, which does not start either; see ~/touchline/log." >&2
    fi
}

tidy() {
    for release in releases/*; do
        [ "$release" -ef current ] || [ "$release" -ef previous ] || rm -rf "$release"
    done
    # After a failure the bundle stays, so that the next attempt need not send it again.
    for bundle in bundles/*; do
        [ "$bundle" -ef current/bundle ] || [ "$bundle" -ef previous/bundle ] || [ "$bundle" = "$tried" ] ||
            rm -rf "$bundle"
    done
}

finish() {
    set +e
    trap : ALRM TERM # not ignored, which the service started below would inherit
    [ -z "$timer" ] || kill "$timer" 2>/dev/null
    [ -z "$unconfirmed" ] || roll_back
    [ -e unconfirmed ] || tidy
    rm -f "$lock"
}

if [ -L "$lock" ] && ! deploying; then rm -f "$lock"; fi
ln -s $$ "$lock" 2>/dev/null || fail "another deployment is under way; try again when it has ended"
timer= unconfirmed= tried= needed=
trap finish EXIT
trap 'fail "the laptop did not confirm the release"' ALRM TERM

if interrupted; then # and the service has not put it right since
    roll_back || true
    [ ! -e unconfirmed ] || exit 1
fi
old=$(readlink current || true)
older=$(readlink previous || true)
new=releases/$1
if [ "$1" = previous ]; then new=${older:-$(fail "there is no earlier release")}; fi
tried=$(readlink "$new/bundle") || fail "release $1 is gone; is somebody else deploying?"
tried=bundles/${tried##*/}

findings=$("$new/bundle/bin/touchline-robot" --self-test --config "$new/robot.toml" --data-dir data 2>&1) ||
    fail "the self-test failed, and nothing was changed:
$findings"

unconfirmed=yes
rm -rf store-before
stop
if [ -e data/touchline.db ]; then
    mkdir -p store-before.part
    rm -f store-before.part/*
    cp data/touchline.db* store-before.part
    mv store-before.part store-before
fi
echo "$new $old $older" >.unconfirmed
sync
mv .unconfirmed unconfirmed
sync
point previous "$old"
point current "$new"
sync
start || fail "the new release did not start:"

(
    left=$2
    while [ $((left -= 1)) -ge 0 ]; do sleep 1; done
    kill -ALRM $$
) </dev/null >/dev/null 2>&1 &
timer=$!
echo started
read -r verdict || true
[ "$verdict" = keep ] || exit 1
rm unconfirmed
unconfirmed=
sync

# Starting at boot needs root once. Where that cannot be had without a password, the user is told how.
if [ $manager = systemd ]; then
    set -- loginctl enable-linger "$account"
    [ -e "/var/lib/systemd/linger/$account" ] || "$@" </dev/null >/dev/null 2>&1 || needed=yes
else
    set -- sh "$PWD/current/touchline.init" enable
    [ -e /etc/init.d/touchline ] || needed=yes
fi
echo "release=${new##*/}"
echo "service=$manager"
if [ -n "$needed" ] && ! sudo -n "$@" </dev/null >/dev/null 2>&1; then echo "to_start_at_boot=$*"; fi
