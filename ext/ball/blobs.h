/* Finds spots of any size that are brighter or less green than what lies around them, in a pyramid of cells. */
#pragma once
#include <stddef.h>

#include "lanes.h"

enum {
    FINE = 16, /* places and sizes are in sixteenths of a pixel, from the picture's corner */
    LEVELS = 6, MAX_CELLS = 208, /* along a side. A larger frame is thinned */
    MARGIN = 4, /* cells around a level, which repeat its edge */
    MAX_PITCH = MAX_CELLS + 2 * MARGIN + 8, MAX_PLANE = MAX_PITCH * MAX_PITCH,
    MAX_BLOBS = 256, FAINTEST = 24,
    WINDOW = 2 * 6 * 8,
};

typedef struct { const uint8_t *pixels; ptrdiff_t stride; int width, height; } Picture;
typedef struct { int column, row, radius; } Circle;

/* A ball's radius at a pixel, as the camera's pose gives it, is (corner + across * column + down * row) / 256. */
typedef struct { int known, top, corner, across, down, slack; } Sizing;

/* A cell's luma is 8 Y, and its paleness 2 Y + 6 U + 8 V: carpet is low in it, even in sunlight. */
typedef struct { int16_t *luma, *pale; int columns, rows, pitch; } Level;

typedef struct {
    Level levels[LEVELS];
    int count, cell, top; /* how many levels; pixels along a cell of the first; the picture's row where they start */
    int carpet; /* its greenness */
    uint32_t blobs[MAX_BLOBS]; /* a heap, weakest first. 13 bits of rank, 3 of level, 8 of row and 8 of column */
    int16_t planes[3 * MAX_PLANE], boxes[MAX_PLANE], strengths[MAX_PLANE];
} Pyramid;

ALWAYS int expected_radius(const Sizing *sizing, int column, int row) {
    return (sizing->corner + sizing->across * (column / FINE) + sizing->down * (row / FINE)) >> 8;
}

/* For the pairs of pixels in two vectors of the mean of two rows: the sums of luma, and 6 U + 8 V. */
ALWAYS void sum_pairs(const uint8_t *upper, const uint8_t *lower, Lanes *luma, Lanes *chroma) {
    Lanes y[2], uv[2];
    for (int i = 0; i < 2; i++) {
        Lanes mean = mean_bytes(load(upper + 2 * LANES * i), load(lower + 2 * LANES * i));
        y[i] = both(mean, every(255));
        uv[i] = pair_products(shift_down(mean, 8), every_pair(8 << 16 | 6));
    }
    *luma = fold(y[0], y[1]), *chroma = narrow(uv[0], uv[1]);
}

static void fill_cells(const uint8_t *upper, const uint8_t *lower, int columns, int16_t *luma, int16_t *pale) {
    for (int next = 0; next < columns; next += LANES) {
        int at = next < columns - LANES ? next : columns - LANES; /* never reads past the row */
        Lanes y[2], uv[2];
        sum_pairs(upper + 8 * at, lower + 8 * at, y, uv);
        sum_pairs(upper + 8 * at + 4 * LANES, lower + 8 * at + 4 * LANES, y + 1, uv + 1);
        Lanes sum = fold(y[0], y[1]), chroma = fold(uv[0], uv[1]);
        store(luma + at, add(sum, sum));
        store(pale + at, shift_down(add(sum, chroma), 1));
    }
}

static void fill_first_level(const Level *level, const Picture *picture, int top, int thinning) {
    uint8_t thinned[2][8 * MAX_CELLS];
    for (int row = 0; row < level->rows; row++) {
        const uint8_t *rows[2];
        for (int i = 0; i < 2; i++) {
            rows[i] = picture->pixels + (top + (4 * row + 2 * i + 1) * thinning) * picture->stride;
            /* A frame fresh from the camera is in no cache, and rows this far apart are not foreseen. */
            for (int at = 0; !ONLY_MMX && thinning == 1 && row + 2 < level->rows && at < 8 * level->columns; at += 64)
                __builtin_prefetch(rows[i] + 8 * picture->stride + at);
            if (thinning == 1) continue;
            for (int pair = 0; pair < 2 * level->columns; pair++)
                memcpy(thinned[i] + 4 * pair, rows[i] + 4 * (pair * thinning + thinning / 2), 4);
            rows[i] = thinned[i];
        }
        int at = row * level->pitch;
        fill_cells(rows[0], rows[1], level->columns, level->luma + at, level->pale + at);
    }
}

static void halve(const int16_t *from, int pitch, int16_t *to, Level level) {
    for (int row = 0; row < level.rows; row++, from += 2 * pitch, to += level.pitch)
        for (int at = 0; at < level.columns; at += LANES) {
            const int16_t *a = from + 2 * at, *b = a + pitch;
            store(to + at, shift_down(fold(add(load(a), load(b)), add(load(a + LANES), load(b + LANES))), 2));
        }
}

static void fill_margins(int16_t *plane, Level level) {
    int16_t *row = plane, *last = plane + (level.rows - 1) * level.pitch;
    for (; row <= last; row += level.pitch) {
        int16_t left = row[0], right = row[level.columns - 1];
        for (int i = 0; i < MARGIN; i++) row[-1 - i] = left, row[level.columns + i] = right;
    }
    for (int at = -MARGIN; at < level.columns + MARGIN; at += LANES)
        for (int i = 1; i < MARGIN; i++) {
            store(plane + at - i * level.pitch, load(plane + at));
            store(last + at + i * level.pitch, load(last + at));
        }
}

/* 0 for grey. */
ALWAYS int green_at(const Level *level, int at) { return 1792 + (level->luma[at] >> 2) - level->pale[at]; }

/* A mean in which the greenest cells count most. */
static int carpet_greenness(const Level *level) {
    uint32_t sum = 1, squares = 0;
    for (int row = level->rows / 3; row < level->rows; row += 8)
        for (int column = 0; column < level->columns; column += 8) {
            int green = between(green_at(level, row * level->pitch + column), 0, 1023);
            sum += green, squares += green * green;
        }
    return squares / sum + 16;
}

static void build_pyramid(Pyramid *pyramid, const Picture *picture, int top) {
    int thinning = ((picture->width > picture->height ? picture->width : picture->height) - 1) / (4 * MAX_CELLS) + 1;
    int columns = picture->width / (4 * thinning), rows = (picture->height - top) / (4 * thinning);
    int16_t *free = pyramid->planes;
    pyramid->cell = 4 * thinning, pyramid->top = top, pyramid->count = 0;
    if (columns < 8 || rows < 2) return;
    for (Level *level = pyramid->levels; pyramid->count < LEVELS && columns + rows > 6; level++) {
        int pitch = columns + 2 * MARGIN + 8, plane = pitch * (rows + 2 * MARGIN), first = MARGIN * pitch + MARGIN;
        *level = (Level){free + first, free + plane + first, columns, rows, pitch};
        if (pyramid->count++) {
            halve(level[-1].luma, level[-1].pitch, level->luma, *level);
            halve(level[-1].pale, level[-1].pitch, level->pale, *level);
        } else {
            fill_first_level(level, picture, top, thinning);
        }
        fill_margins(level->luma, *level);
        fill_margins(level->pale, *level);
        free += 2 * plane, columns = (columns + 1) / 2, rows = (rows + 1) / 2;
    }
    pyramid->carpet = carpet_greenness(pyramid->levels);
}

/* A blob is a box of 2 x 2 cells, and stands for a ball whose radius is 1 to 2 cells. */
ALWAYS Circle blob_circle(const Pyramid *pyramid, uint32_t blob) {
    int cell = FINE * pyramid->cell << (blob >> 16 & 7);
    return (Circle){((blob & 255) + 1) * cell, ((blob >> 8 & 255) + 1) * cell + FINE * pyramid->top, 3 * cell / 2};
}

/* Takes the weakest's place in the heap. */
static void keep_blob(uint32_t *heap, int count, uint32_t blob) {
    int at = 0;
    for (int child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && heap[child + 1] < heap[child];
        if (heap[child] >= blob) break;
        heap[at] = heap[child];
    }
    heap[at] = blob;
}

/* 0 to 32, as the cells under a blob are as green as the carpet. */
ALWAYS int footing(const Pyramid *pyramid, const Level *level, int at) {
    at += 3 * level->pitch;
    return between(16 * (green_at(level, at) + green_at(level, at + 1)) / pyramid->carpet, 0, 32);
}

/* How far a box stands out from the two beside it, in the direction where that is least: a line does not. */
static void measure_strengths(Pyramid *pyramid, const Level *level, int first, int last) {
    const int pitch = level->pitch, columns = level->columns, start = MARGIN * pitch + MARGIN;
    int16_t *box = pyramid->boxes + start + (first - 2) * pitch - 2;
    const int16_t *pale = level->pale + (first - 2) * pitch - 2;
    for (int row = first - 2; row <= last + 2; row++, box += pitch, pale += pitch)
#pragma GCC unroll 2
        for (int at = 0; at < columns + 4; at += LANES) {
            const int16_t *a = pale + at, *b = a + pitch;
            store(box + at, add(add(load(a), load(a + 1)), add(load(b), load(b + 1))));
        }
    int16_t *out = pyramid->strengths + start + first * pitch;
    memset(out - pitch, 0, 2 * columns);
    for (int row = first; row <= last; row++, out += pitch) {
        box = pyramid->boxes + start + row * pitch;
        for (int at = 0; at < columns; at += LANES) {
            const int16_t *b = box + at;
#define BESIDE(step) add(load(b - (step)), load(b + (step)))
            Lanes most = larger(larger(BESIDE(2), BESIDE(2 * pitch)), larger(BESIDE(pitch - 1), BESIDE(pitch + 1)));
            store(out + at, subtract(shift_up(load(b), 1), most));
        }
        out[-1] = out[columns] = 0;
    }
    memset(out, 0, 2 * columns);
}

ALWAYS int suits_level(const Sizing *sizing, int least, int most, int radius) {
    return !sizing->known || (5 * (most + sizing->slack) > 2 * radius && least - sizing->slack < 7 * radius / 4);
}

static void search_level(Pyramid *pyramid, int index, const Sizing *sizing, int wanted) {
    const Level *level = pyramid->levels + index;
    const int pitch = level->pitch, columns = level->columns;
    int first = level->rows, last = -1;
    for (int row = 0; row < level->rows; row++) {
        Circle at = blob_circle(pyramid, index << 16 | row << 8);
        int left = expected_radius(sizing, 0, at.row), right = expected_radius(sizing, columns * at.column, at.row);
        if (suits_level(sizing, left < right ? left : right, left < right ? right : left, at.radius))
            first = first < row ? first : row, last = row;
    }
    if (last < 0) return;
    measure_strengths(pyramid, level, first, last);
    for (int row = last; row >= first; row--) {
        const int16_t *strengths = pyramid->strengths + (MARGIN + row) * pitch + MARGIN;
        /* Footing at best leaves a rank at 3/4 of the strength, so weaker ones cannot enter the heap. */
        const Lanes floor = every(between((pyramid->blobs[0] >> 19) * 4 / 3 - 1, FAINTEST, 32767));
        for (int start = 0; start < columns; start += LANES) {
            const int16_t *s = strengths + start;
            Lanes here = load(s), peak = exceeds(here, floor), more = add(here, every(1));
            if (!any_set(peak)) continue;
            peak = both(peak, both(exceeds(more, load(s - 1)), exceeds(here, load(s + 1))));
            peak = both(peak, both(exceeds(more, load(s - pitch)), exceeds(here, load(s + pitch))));
            for (unsigned peaks = any_set(peak) & 0x5555; peaks; peaks &= peaks - 1) {
                int column = start + __builtin_ctz(peaks) / 2;
                if (column >= columns) break;
                int rank = strengths[column] * (16 + footing(pyramid, level, row * pitch + column)) >> 6;
                uint32_t blob = (uint32_t)between(rank, 1, 8191) << 19 | index << 16 | row << 8 | column;
                if (blob < pyramid->blobs[0]) continue;
                Circle at = blob_circle(pyramid, blob);
                int radius = expected_radius(sizing, at.column, at.row);
                if (suits_level(sizing, radius, radius, at.radius)) keep_blob(pyramid->blobs, wanted, blob);
            }
        }
    }
}

/* Leaves the strongest in the first `wanted` of `blobs`, with 0 for each that is lacking. */
static void find_blobs(Pyramid *pyramid, const Picture *picture, const Sizing *sizing, int wanted) {
    build_pyramid(pyramid, picture, sizing->top);
    memset(pyramid->blobs, 0, wanted * sizeof *pyramid->blobs);
    for (int index = pyramid->count - 1; index >= 0; index--) search_level(pyramid, index, sizing, wanted);
    leave_lanes();
}

ALWAYS void copy_window(const int16_t *from, int pitch, int middle, int bits, int gain, int16_t *to) {
    for (int row = 0; row < 6; row++)
        for (int at = 0; at < 8; at += LANES) {
            Lanes cells = subtract(load(from + (row - 2) * pitch + at - 3), every(middle));
            store(to + 8 * row + at, high_product(shift_up(cells, bits), every(gain)));
        }
}

/* The 8 x 6 cells around a blob, against its own paleness and luma. Two corners tell of greenness instead. */
static void read_window(const Pyramid *pyramid, uint32_t blob, int16_t *window) {
    const Level *level = pyramid->levels + (blob >> 16 & 7);
    const int pitch = level->pitch, at = (blob >> 8 & 255) * pitch + (blob & 255);
    const int16_t *p = level->pale + at, *y = level->luma + at;
    int pale = (p[0] + p[1] + p[pitch] + p[pitch + 1]) >> 2, luma = (y[0] + y[1] + y[pitch] + y[pitch + 1]) >> 2;
    copy_window(p, pitch, pale, 3, (1 << 20) / ((blob >> 21) + 40), window);
    copy_window(y, pitch, luma, 4, (1 << 21) / (luma + 160), window + WINDOW / 2);
    window[WINDOW / 2] = between(256 * (1792 + (luma >> 2) - pale) / pyramid->carpet, -512, 512);
    window[WINDOW / 2 + 7] = 8 * footing(pyramid, level, at);
    leave_lanes();
}
