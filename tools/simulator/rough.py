"""The figures of the rough world, which adds what real robots do. Control code is told none of them."""

from math import radians

WALK_DELAYS = {"nao": 0.6, "darwin": 0.3}  # s until an order is obeyed
DELAY_SPREAD = 0.3  # the largest share by which one robot's delay differs
ODOMETRY_SLIP, SLIP_TIME = 0.05, 1.0  # one standard deviation, and the s after which it is drawn anew
CAMERA_SHAKE = radians(1)  # one standard deviation about each axis, while walking
KICK_SPOT_ERROR = 0.01  # m, in a direction that each robot keeps
GRAZE_CHANCE, GRAZE_SHARE = 0.1, 0.25
PUSH_LENGTH = 0.3  # m
WALK_BETWEEN_FALLS = 300.0  # s, on average
COLLISION_FALL_CHANCE = 0.25
RADIO_LOSS, RADIO_DELAYS = 0.1, (0.01, 0.2)  # a share; the least and the most s
