"""Finds the carpet's colour from 192 samples of a frame: its hue, its saturation across the lens, and how
much green the light puts into white things. Saturation here is greenness for each unit of response.
"""

from libc.math cimport sqrt
from libc.stdint cimport int16_t

from vision.image cimport Image, pair_at
from vision.pixels cimport MAX_SHADE, MAX_TINT, UNIT, Palette, Pixel, greenness, pixel_of, response
from vision.projection cimport View, top_ground_row

cdef enum:
    SAMPLE_COLUMNS = 16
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


cdef struct Sample:
    Pixel pixel
    bint green  # of a hue that carpets have, like a neighbour
    float radius  # squared, 1 in the picture's corners
    float saturation


cdef struct Fit:
    float saturation, shading  # the carpet has saturation * (1 - shading * radius)
    float count  # of the samples that it was fitted to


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


cdef inline bint _could_be_carpet(Pixel pixel) noexcept nogil:
    """Hues from olive to turquoise, with more chroma than grey has under a slight cast."""
    return 8 * pixel.v < -pixel.u and 2 * pixel.u < -pixel.v and -pixel.u - 2 * pixel.v > 6 + (pixel.y >> 3)


cdef inline int _take_samples(const Image *image, int top, Sample *samples) noexcept nogil:
    """Samples the rows from `top` down, and counts the green ones."""
    cdef int across, down, row, count = 0
    cdef int columns[SAMPLE_COLUMNS]
    cdef float radii[SAMPLE_COLUMNS]
    cdef float radius
    cdef bint green, was_green
    cdef Pixel first, second
    cdef Sample *sample = samples
    for across in range(SAMPLE_COLUMNS):
        columns[across] = (2 * across + 1) * image.width // (2 * SAMPLE_COLUMNS)
        radii[across] = 0.64 * ((2.0 * across + 1) / SAMPLE_COLUMNS - 1) ** 2
    for down in range(SAMPLE_ROWS):
        row = top + (2 * down + 1) * (image.height - top) // (2 * SAMPLE_ROWS)
        radius = 0.36 * ((2.0 * row + 1) / image.height - 1) ** 2
        was_green = False
        for across in range(SAMPLE_COLUMNS):
            first = pixel_of(pair_at(image, columns[across], row))
            second = pixel_of(pair_at(image, columns[across], max(row - 2, 0)))
            sample.pixel = Pixel(
                (first.y + second.y) >> 1, (first.u + second.u) >> 1, (first.v + second.v) >> 1
            )
            green = _could_be_carpet(sample.pixel)
            sample.green, sample.radius = green and was_green, radius + radii[across]
            if sample.green and not (sample - 1).green:
                (sample - 1).green = True
                count += 1
            count += sample.green
            was_green = green
            sample += 1
    return count


cdef inline void _learn_hue(Palette *palette, Sample *samples) noexcept nogil:
    cdef int index, weight, u = 0, v = 0
    cdef Pixel pixel
    for index in range(SAMPLES):
        if samples[index].green:
            # Low samples are likelier to be carpet, and a bright wall must not outweigh a dim floor.
            weight = 4096 * (index // SAMPLE_COLUMNS + 1) // (samples[index].pixel.y + 24)
            u += weight * samples[index].pixel.u
            v += weight * samples[index].pixel.v
    _set_hue(palette, u, v)
    for index in range(SAMPLES):
        pixel = samples[index].pixel
        samples[index].saturation = <float>greenness(palette, pixel) / response(pixel.y, MAX_SHADE)


cdef inline float _expected(Fit fit, const Sample *sample) noexcept nogil:
    return fit.saturation * (1 - fit.shading * sample.radius)


cdef inline Fit _refit(Fit fit, const Sample *samples) noexcept nogil:
    """Regresses saturation on radius, over the samples that the last fit takes for carpet."""
    cdef float count = 0, radius = 0, saturation = 0, square = 0, product = 0, slope
    cdef const Sample *sample
    cdef int index
    for index in range(SAMPLES):
        sample = &samples[index]
        if sample.green and sample.saturation > SAME_SURFACE * _expected(fit, sample):
            count += 1
            radius += sample.radius
            saturation += sample.saturation
            square += sample.radius * sample.radius
            product += sample.radius * sample.saturation
    if count == 0:
        return fit
    radius, saturation = radius / count, saturation / count
    # The small constant holds the slope near zero when all samples lie at much the same radius.
    slope = max(0.0, (radius * saturation - product / count) / (square / count - radius * radius + 0.005))
    fit.count = count
    fit.shading = min(slope / (saturation + slope * radius), MAX_SHADING)
    fit.saturation = saturation / (1 - fit.shading * radius)
    return fit


cdef inline void _learn_limit(Image *image, Fit fit, const Sample *samples) noexcept nogil:
    """An even carpet gets a tight limit. Only the deviations below the fit count."""
    cdef float shortfall = 0, share
    cdef int index, count = 0, luma = 0, weight, total = 0
    for index in range(SAMPLES):
        if samples[index].green:
            share = samples[index].saturation / _expected(fit, &samples[index])
            if share > 0.5:
                count += 1
                shortfall += max(1 - share, <float>0)
            if share > SAME_SURFACE:
                weight = index // SAMPLE_COLUMNS + 1
                total += weight
                luma += weight * samples[index].pixel.y
    share = min(max(1 - DEVIATIONS * 2 * shortfall / max(count, 1), LOOSEST), TIGHTEST)
    # The bounds keep the pixel tests within 16 bits.
    image.limit, image.shading = min(max(share * fit.saturation, 4.0), 100.0), fit.shading
    luma //= max(total, 1)
    _set_luma(&image.palette, luma)
    # Whatever the camera, carpet with half the luma and half the chroma is carpet in shadow.
    cdef int shade = <int>(60 * response(luma, MAX_SHADE) / (share * (luma // 2 + 24)))
    image.palette.shade = min(max(shade, LEAST_SHADE), MAX_SHADE)


cdef inline int _find_tint(const Image *image, Fit fit, const Sample *samples) noexcept nogil:
    """Raises the limit over the bright things beyond the carpet. Sunlit carpet has carpet above it."""
    cdef float count = 0, luma = 0, green = 0, square = 0, value
    cdef int across, down, bright = image.palette.luma * 4 // 3 + 8
    cdef const Sample *sample
    for across in range(SAMPLE_COLUMNS):
        for down in range(SAMPLE_ROWS):
            sample = &samples[down * SAMPLE_COLUMNS + across]
            if sample.saturation > <float>0.8 * _expected(fit, sample):
                break
            value = greenness(&image.palette, sample.pixel) / (1 - fit.shading * sample.radius)
            if sample.pixel.y > bright and value > -10 * UNIT:
                count += 1
                luma += sample.pixel.y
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
    cdef Sample samples[SAMPLES]
    cdef Fit fit = Fit(0, 0, 0), first
    cdef int top = min(top_ground_row(view, image.width, image.height), image.height - 1)
    image.shows_carpet = _take_samples(image, top, samples) >= FEWEST_SAMPLES
    if image.shows_carpet:
        _learn_hue(&image.palette, samples)
        first = _refit(fit, samples)
        fit = _refit(first, samples)
        if fit.count < first.count:  # or it has taken the same samples, and would again
            fit = _refit(fit, samples)
        if fit.saturation > 0:
            _learn_limit(image, fit, samples)
            image.palette.tint = _find_tint(image, fit, samples)
    _fill_parabola(image.limits, image.width // 2, image.limit, -0.64 * image.shading * image.limit)
    _fill_parabola(image.fades, image.height, 0, 0.36 * image.shading * image.limit)
