"""What runs on the robot. It imports only the standard library, msgpack, pyzmq and our kernels."""

VERSION = "0.2.0"
