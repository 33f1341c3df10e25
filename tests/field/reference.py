"""The localiser's filter in textbook form: whole matrices, numerical Jacobians, and every line in a list."""

import numpy as np

SHAKE = np.diag(np.square([0.02, 0.02, 0.015, 0.015]))
DRIFT = np.diag(np.square([0.01, 0.01, 0.005, 0.001, 0.004, 0.004, 0.004]))


def rotation(angle):
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def jacobian(function, at):
    return np.array([(function(at + step) - function(at - step)) / 2e-6 for step in 1e-6 * np.eye(len(at))]).T


def segments(field):
    end, side, area = field.length / 2, field.width / 2, field.area_width / 2
    front, cross = end - field.area_depth, end - field.cross_distance
    half = [
        [(0, -side), (0, side)],
        [(-end, side), (end, side)],
        [(end, -side), (end, side)],
        [(front, -area), (front, area)],
        [(front, area), (end, area)],
        [(front, -area), (end, -area)],
        [(cross, 0), (cross + 1e-9, 0)],
    ]
    if field.goal_area_depth:
        front, area = end - field.goal_area_depth, field.goal_area_width / 2
        half += [[(front, -area), (front, area)], *([(front, y), (end, y)] for y in (area, -area))]
    return np.concatenate([half, np.negative(half)])


def nearest_on_lines(field, point):
    nearest = [point / np.linalg.norm(point) * field.circle_diameter / 2]
    for start, end in segments(field):
        way = end - start
        nearest.append(start + way * np.clip((point - start) @ way / (way @ way), 0, 1))
    return min(nearest, key=lambda each: np.linalg.norm(point - each))


def on_field(state, camera, point, grounded=True):
    """Where a point in the robot's frame lies, once its ray is tilted by the state's pitch correction."""
    if grounded:
        ahead, left = rotation(-camera.yaw) @ np.subtract(point, camera[:2])
        ahead, down = rotation(state[3]) @ (ahead, camera.height)
        point = camera[:2] + rotation(camera.yaw) @ (ahead, left) * camera.height / down
    return state[:2] + rotation(state[2]) @ point


def walk(mean, covariance, step, seconds):
    def moved(state):
        scaled = step * state[4:]
        return state + np.r_[rotation(state[2]) @ scaled[:2], scaled[2], 0, 0, 0, 0]

    way, turn, slope = np.linalg.norm(step[:2]), abs(step[2]), jacobian(moved, mean)
    slip = np.diag([0.08**2 * (way + 0.1 * turn)] * 2 + [0.05**2 * (way + turn), 0, 0, 0, 0])
    return moved(mean), slope @ covariance @ slope.T + slip + DRIFT * seconds


def _rows(state, gate, camera, point, grounded, target, directions):
    """Each residual with its slope and variance, and the share of their weight that they keep."""
    slope = jacobian(lambda each: on_field(each, camera, point, grounded), state)
    offset, rows = on_field(state, camera, point, grounded) - target, []
    ahead, left = rotation(-camera.yaw) @ np.subtract(point, camera[:2])
    tilt_variance = 0.004**2 + (0.015 * left / np.linalg.norm([ahead, left, camera.height])) ** 2
    for direction, error in directions:
        row = direction @ slope
        variance = 0.03**2 + (0.008 * np.hypot(ahead, left)) ** 2
        rows.append((direction @ offset, row, variance + error**2 + tilt_variance * row[3] ** 2))
    surprise = np.mean([value**2 / (variance + row @ gate @ row) for value, row, variance in rows])
    return max(0, 1 - surprise / 9) ** 2, rows


def _measure(field, state, gate, camera, posts, points):
    for point in points:
        target = nearest_on_lines(field, landed := on_field(state, camera, point))
        normal = (landed - target) / np.linalg.norm(landed - target)
        share, rows = _rows(state, gate, camera, point, True, target, [(normal, 0)])
        yield share * min(1, 10 / len(points)), rows
    for post in posts:
        arm = on_field(state, camera, post.position, post.grounded) - state[:2]
        distance = np.linalg.norm(arm)
        error = distance * (0.025 if post.grounded else 0.1 + 0.03 * distance)
        directions = [(arm / distance, error), (rotation(np.pi / 2) @ arm / distance, 0)]
        goal = 1 if post.colour == "yellow" else -1
        targets = [
            goal * np.array([field.length, side * field.goal_width]) / 2
            for side in {"left": [1], "right": [-1], None: [1, -1]}[post.side]
        ]
        tried = [
            _rows(state, gate, camera, post.position, post.grounded, each, directions) for each in targets
        ]
        yield max(tried, key=lambda each: each[0])


def correct(mean, covariance, field, camera, posts, points):
    gate = prior = covariance[:4, :4] + SHAKE
    state = mean[:4]
    for _ in range(2):
        measured = _measure(field, state, gate, camera, posts, points)
        kept = [
            (value, row, variance / share)
            for share, rows in measured
            if share
            for value, row, variance in rows
        ]
        values, slopes, variances = map(np.array, zip(*kept, strict=True))
        innovation = slopes @ (state - mean[:4]) - values
        inverse = np.linalg.inv(slopes @ prior @ slopes.T + np.diag(variances))
        state = mean[:4] + prior @ slopes.T @ inverse @ innovation
        gate = 0.3 * gate + prior - prior @ slopes.T @ inverse @ slopes @ prior
    gain = covariance[:, :4] @ slopes.T @ inverse
    return mean + gain @ innovation, covariance - gain @ slopes @ covariance[:4]
