"""Whether a file lies on a disk of this machine."""

from pathlib import Path

import psutil

# Any other kind may be shared, as NFS, SMB and Lustre are, or lent by a host, as Windows' drives are to WSL.
LOCAL_FILE_SYSTEMS = frozenset(
    {"apfs", "bcachefs", "btrfs", "ext2", "ext3", "ext4", "f2fs", "hfs", "overlay", "tmpfs", "xfs", "zfs"}
)


def is_local(file: Path) -> bool:
    """`file` is absolute, with no link in it. Of two mounts on one folder, the later hides the earlier."""
    kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    return next((kinds[folder] for folder in file.parents if folder in kinds), None) in LOCAL_FILE_SYSTEMS
