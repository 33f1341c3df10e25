"""The link to coaches and observers: msgpack requests and replies over ZeroMQ."""
