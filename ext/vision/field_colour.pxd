"""Finds the carpet's colour from 192 samples of a frame: its hue, its saturation across the lens, and how
much green the light puts into white things. Saturation here is greenness for each unit of response.
"""

from libc.math cimport fabsf, sqrt
from libc.stdint cimport int16_t, uint32_t, uint8_t

from vision.image cimport Image, pair_at
from vision.pixels cimport MAX_SHADE, MAX_TINT, UNIT, Palette, Pixel, greenness, response
from vision.projection cimport View, top_ground_row

cdef extern from "vision/sums.h" nogil:
    enum: SAMPLE_COLUMNS

    ctypedef struct SampleRow:
        int16_t y[SAMPLE_COLUMNS]
        int16_t u[SAMPLE_COLUMNS]
        int16_t v[SAMPLE_COLUMNS]

    uint32_t sample_row(const uint8_t *first, const uint8_t *second, const int *starts, SampleRow *out)

cdef enum:
    SAMPLE_ROWS = 12
    SAMPLES = SAMPLE_COLUMNS * SAMPLE_ROWS
    LEAST_SHADE = 50
    FEWEST_SAMPLES = 8  # fewer say nothing about a colour

cdef extern from *:
    const double HUE_PENALTY "0.5"  # greenness lost for each unit of chroma across the carpet's hue
    const float SAME_SURFACE "0.7f"  # samples with this share of the fitted saturation are the carpet
    const double DEVIATIONS "3.5"  # the limit lies this many mean deviations under the fit,
    const double LOOSEST "0.53", TIGHTEST "0.7"  # but between these shares of it
    const double MAX_SHADING "0.85"


cdef struct Green:
    # A sample of a hue that carpets have, like a neighbour.
    Pixel pixel
    int16_t weight  # low samples are likelier to be carpet
    float radius  # squared, 1 in the picture's corners
    float saturation


cdef struct Samples:
    SampleRow rows[SAMPLE_ROWS]
    float across[SAMPLE_COLUMNS]  # the parts of a squared radius
    float down[SAMPLE_ROWS]
    Green greens[SAMPLES]
    int count  # of those


cdef struct Fit:
    float saturation, shading  # the carpet has saturation * (1 - shading * radius)


cdef struct Choice:
    # The green samples that a fit does not take for carpet, and after them the end of all.
    const Green *left_out[SAMPLES + 1]
    int count


cdef inline void _set_hue(Palette *palette, double u, double v) noexcept nogil:
    cdef double scale = UNIT / sqrt(u * u + v * v)
    u, v = scale * u, scale * v
    palette.warm_u, palette.warm_v = <int>(u - HUE_PENALTY * v), <int>(v + HUE_PENALTY * u)
    palette.cold_u, palette.cold_v = <int>(u + HUE_PENALTY * v), <int>(v - HUE_PENALTY * u)


cdef inline void _set_luma(Palette *palette, int luma) noexcept nogil:
    palette.luma, palette.white = luma, min(luma + luma // 8 + 8, 230)


cdef inline void assume_field_colour(Image *image) noexcept nogil:
    """A middling carpet, until a frame shows the real one."""
    _set_hue(&image.palette, -3, -4)
    _set_luma(&image.palette, 90)
    image.limit, image.palette.shade = 0.5 * UNIT, MAX_SHADE


cdef inline Pixel _pixel(const SampleRow *row, int across) noexcept nogil:
    return Pixel(row.y[across], row.u[across], row.v[across])


cdef inline void _take_samples(const Image *image, int top, Samples *samples) noexcept nogil:
    """Samples the rows from `top` down."""
    cdef int across, down, row
    cdef int starts[SAMPLE_COLUMNS]
    cdef uint32_t green
    cdef Green *kept = samples.greens
    for across in range(SAMPLE_COLUMNS):
        starts[across] = (2 * across + 1) * image.width // (4 * SAMPLE_COLUMNS) * 4
        samples.across[across] = 0.64 * ((2.0 * across + 1) / SAMPLE_COLUMNS - 1) ** 2
    for down in range(SAMPLE_ROWS):
        row = top + (2 * down + 1) * (image.height - top) // (2 * SAMPLE_ROWS)
        samples.down[down] = 0.36 * ((2.0 * row + 1) / image.height - 1) ** 2
        green = sample_row(pair_at(image, 0, row), pair_at(image, 0, max(row - 2, 0)), starts, &samples.rows[down])
        green &= green << 2 | green >> 2
        for across in range(SAMPLE_COLUMNS):
            if green >> 2 * across & 1:
                kept.pixel, kept.weight = _pixel(&samples.rows[down], across), down + 1
                kept.radius = samples.down[down] + samples.across[across]
                kept += 1
    samples.count = kept - samples.greens


cdef inline float _saturation(const Palette *palette, Pixel pixel) noexcept nogil:
    return <float>greenness(palette, pixel) / response(pixel.y, MAX_SHADE)


cdef inline void _learn_hue(Palette *palette, Samples *samples) noexcept nogil:
    cdef int index, weight, u = 0, v = 0
    cdef Green *green
    for index in range(samples.count):
        green = &samples.greens[index]
        weight = 4096 * green.weight // (green.pixel.y + 24)  # a bright wall must not outweigh a dim floor
        u, v = u + weight * green.pixel.u, v + weight * green.pixel.v
    _set_hue(palette, u, v)
    for index in range(samples.count):
        samples.greens[index].saturation = _saturation(palette, samples.greens[index].pixel)


cdef inline float _expected(Fit fit, float radius) noexcept nogil:
    return fit.saturation * (1 - fit.shading * radius)


cdef inline bint _choose(Choice *choice, Fit fit, const Samples *samples) noexcept nogil:
    """Returns whether the choice has changed."""
    cdef const Green *green = samples.greens
    cdef const Green *end = green + samples.count
    cdef float plain = SAME_SURFACE * fit.saturation  # enough at any radius
    cdef int count = 0
    cdef bint changed = False
    while green < end:
        if green.saturation <= plain and green.saturation <= SAME_SURFACE * _expected(fit, green.radius):
            changed = changed or count >= choice.count or choice.left_out[count] != green
            choice.left_out[count] = green
            count += 1
        green += 1
    changed = changed or count != choice.count
    choice.left_out[count], choice.count = end, count
    return changed


cdef inline Fit _refit(Fit fit, const Choice *choice, const Samples *samples) noexcept nogil:
    """Regresses saturation on radius."""
    cdef float count = samples.count - choice.count, radius = 0, saturation = 0, square = 0, product = 0, slope
    cdef const Green *green = samples.greens
    cdef int index
    for index in range(choice.count + 1):
        green += index > 0
        while green < choice.left_out[index]:
            radius += green.radius
            saturation += green.saturation
            square += green.radius * green.radius
            product += green.radius * green.saturation
            green += 1
    if count == 0:
        return fit
    radius, saturation = radius / count, saturation / count
    # The small constant holds the slope near zero when all samples lie at much the same radius.
    slope = max(0.0, (radius * saturation - product / count) / (square / count - radius * radius + 0.005))
    fit.shading = min(slope / (saturation + slope * radius), MAX_SHADING)
    fit.saturation = saturation / (1 - fit.shading * radius)
    return fit


cdef inline Fit _fit_carpet(const Samples *samples) noexcept nogil:
    """Each fit is to the samples that the last takes for carpet. A third follows only if the second left more out."""
    cdef Fit fit = Fit(0, 0)
    cdef Choice choice
    cdef int turn, before
    choice.count = -1
    for turn in range(3):
        before = choice.count
        if not _choose(&choice, fit, samples):
            break
        fit = _refit(fit, &choice, samples)
        if choice.count <= before or choice.count == samples.count:
            break
    return fit


cdef inline void _learn_limit(Image *image, Fit fit, const Samples *samples) noexcept nogil:
    """An even carpet gets a tight limit. Only the deviations below the fit count."""
    cdef float shortfall = 0, share, one = 1
    cdef int index, count = 0, luma = 0, total = 0
    cdef const Green *green
    for index in range(samples.count):
        green = &samples.greens[index]
        share = green.saturation / _expected(fit, green.radius)
        if share > SAME_SURFACE:
            total, luma = total + green.weight, luma + green.weight * green.pixel.y
        elif not share > 0.5:
            continue
        count += 1
        shortfall += (one - share) + fabsf(one - share)  # twice what it lacks, without a branch
    share = min(max(1 - DEVIATIONS * shortfall / max(count, 1), LOOSEST), TIGHTEST)
    # The bounds keep the pixel tests within 16 bits.
    image.limit, image.shading = min(max(share * fit.saturation, 4.0), 100.0), fit.shading
    luma //= max(total, 1)
    _set_luma(&image.palette, luma)
    # Whatever the camera, carpet with half the luma and half the chroma is carpet in shadow.
    cdef int shade = <int>(60 * response(luma, MAX_SHADE) / (share * (luma // 2 + 24)))
    image.palette.shade = min(max(shade, LEAST_SHADE), MAX_SHADE)


cdef inline int _find_tint(const Image *image, Fit fit, const Samples *samples) noexcept nogil:
    """Raises the limit over the bright things beyond the carpet. Sunlit carpet has carpet above it."""
    cdef float count = 0, luma = 0, green = 0, square = 0, value, radius
    cdef int across, down, bright = image.palette.luma * 4 // 3 + 8
    cdef Pixel pixel
    for across in range(SAMPLE_COLUMNS):
        for down in range(SAMPLE_ROWS):
            pixel, radius = _pixel(&samples.rows[down], across), samples.down[down] + samples.across[across]
            if _saturation(&image.palette, pixel) > <float>0.8 * _expected(fit, radius):
                break
            if pixel.y <= bright:
                continue
            value = greenness(&image.palette, pixel) / (1 - fit.shading * radius)
            if value > -10 * UNIT:
                count += 1
                luma += pixel.y
                green += value
                square += value * value
    if count < FEWEST_SAMPLES:
        return 0
    luma, green = luma / count, green / count
    value = (1.5 * green + sqrt(max(square / count - green * green, 0.0))) / image.limit
    value -= response(<int>luma, image.palette.shade)
    return <int>min(max(64 * value / (luma - image.palette.luma), 0.0), <double>MAX_TINT)


cdef inline void _fill_parabola(int16_t *values, int count, double middle, double rise) noexcept nogil:
    """`middle` in the middle, and `rise` more at both ends."""
    cdef int index, base = <int>(65536 * (middle + 0.5)), factor = <int>(64 * rise)
    cdef int away, step = (1 << 20) // count
    for index in range((count + 1) // 2):
        away = (count - 1 - 2 * index) * step >> 10
        values[index] = values[count - 1 - index] = (base + factor * (away * away >> 10)) >> 16


cdef inline void learn_field_colour(Image *image, const View *view) noexcept nogil:
    """Keeps the colour that it had if the frame shows too little carpet."""
    cdef Samples samples
    cdef Fit fit
    _take_samples(image, min(top_ground_row(view, image.width, image.height), image.height - 1), &samples)
    image.shows_carpet = samples.count >= FEWEST_SAMPLES
    if image.shows_carpet:
        _learn_hue(&image.palette, &samples)
        fit = _fit_carpet(&samples)
        if fit.saturation > 0:
            _learn_limit(image, fit, &samples)
            image.palette.tint = _find_tint(image, fit, &samples)
    _fill_parabola(image.limits, image.width // 2, image.limit, -0.64 * image.shading * image.limit)
    _fill_parabola(image.fades, image.height, 0, 0.36 * image.shading * image.limit)
