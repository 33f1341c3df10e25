# Runs in new namespaces: makes $1 a read-only root with the /etc, /home and /usr/local/bin of $2, and
# becomes its first process, which the remaining arguments name.
set -e
root=$1 disk=$2
shift 2
mount --bind "$root" "$root"
cd "$root"
mkdir -p proc sys run home old usr/local/bin
mount --bind "$disk/etc" etc
mount --bind "$disk/home" home
mount --bind "$disk/bin" usr/local/bin
for folder in dev run sys tmp var; do mount -t tmpfs -o mode=755 memory $folder; done
mkdir -p dev/shm run/sshd sys/fs/cgroup var/lib/systemd/linger
chmod 1777 dev/shm tmp
touch var/lib/systemd/linger/nao
for device in null zero random urandom; do touch dev/$device && mount --bind /dev/$device dev/$device; done
touch dev/console "$disk/console" && mount --bind "$disk/console" dev/console
mount -t proc proc proc
mount --bind -o ro proc/sys proc/sys
mount -t cgroup2 cgroups sys/fs/cgroup
pivot_root . old
cd /
/bin/busybox umount -l /old
/bin/busybox mount -o remount,bind,ro /
exec /bin/busybox env -i container=test PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$@"
