/* `scan_row` of rows.h for the Geode, whose compiler makes no vector code: eight scanlines at a time. */
#pragma once

#define TIMES _mm_mullo_pi16
INLINE Lanes smaller(Lanes a, Lanes b) { return (Lanes)__builtin_ia32_pminsw((__v4hi)a, (__v4hi)b); }
INLINE Lanes larger_bytes(Lanes a, Lanes b) { return (Lanes)__builtin_ia32_pmaxub((__v8qi)a, (__v8qi)b); }
INLINE int top_bits(Lanes a) { return __builtin_ia32_pmovmskb((__v8qi)a); }

/* The halves of two scanlines' pairs, in turns. Written out, as the compiler would load eight bytes. */
INLINE Lanes two_pairs(const uint8_t *row, int first) {
    typedef const uint8_t Pair[4];
    Lanes halves;
    __asm__("movd %1, %0; punpcklwd %2, %0"
            : "=&y"(halves)
            : "m"(*(Pair *)scanline_pair(row, first)), "m"(*(Pair *)scanline_pair(row, first + 1)));
    return halves;
}

/* `is_field` for four scanlines. Keeps their Y, U and V. */
INLINE Lanes are_field(const Scan *s, const uint8_t *row, const int16_t *limits, int tinted, Lanes *yuv) {
    Lanes a = two_pairs(row, 0), b = two_pairs(row, 2), u = _mm_unpacklo_pi32(a, b), v = _mm_unpackhi_pi32(a, b);
    Lanes y = yuv[0] = shift_down(add(both(u, every(255)), both(v, every(255))), 1);
    yuv[1] = u = shift_down(u, 8), yuv[2] = v = shift_down(v, 8);
    Lanes warm = subtract(add(TIMES(u, s->warm_u), TIMES(v, s->warm_v)), s->warm_grey);
    Lanes green = smaller(warm, subtract(add(TIMES(u, s->cold_u), TIMES(v, s->cold_v)), s->cold_grey));
    KEEP_IN_REGISTER(green);
    Lanes need = smaller(shift_down(TIMES(add(y, every(24)), s->shade), 7), add(shift_down(y, 4), every(38)));
    if (tinted) need = add(need, shift_down(TIMES(_mm_subs_pu16(y, s->luma), s->tint), 6));
    return exceeds(green, TIMES(need, subtract(load(limits), s->fade)));
}

/* Bright and not vivid. Bytes stop at zero, so a difference of zero means "no more than". */
INLINE int are_white(const Scan *s, const Lanes *left, const Lanes *right) {
    Lanes y = _mm_packs_pu16(left[0], right[0]), u = _mm_packs_pu16(left[1], right[1]);
    Lanes paint = _mm_add_pi8(both(shift_down(y, 3), every(257 * 31)), every(257 * (128 + 14)));
    Lanes mirrored = _mm_adds_pu8(_mm_xor_si64(u, every(-1)), every(257));
    Lanes colour = larger_bytes(larger_bytes(u, mirrored), _mm_packs_pu16(left[2], right[2]));
    Lanes plain = _mm_cmpeq_pi8(_mm_subs_pu8(colour, paint), every(0));
    return top_bits(_mm_andnot_si64(_mm_cmpeq_pi8(_mm_subs_pu8(y, s->white), every(0)), plain));
}

INLINE void scan_eights(const Scan *s, const uint8_t *row, int tinted, uint8_t *field, uint8_t *white) {
    const int16_t *limits = s->limits, *end = limits + (s->columns & ~7);
    for (; limits < end; limits += 8, row = scanline_pair(row, 8)) {
        Lanes left[3], right[3], first = are_field(s, row, limits, tinted, left);
        int fields = top_bits(_mm_packs_pi16(first, are_field(s, scanline_pair(row, 4), limits + 4, tinted, right)));
        *field++ = fields, *white++ = fields == 255 ? 0 : are_white(s, left, right) & ~fields;
    }
}

static void scan_row_by_mmx(Scan *scan, const uint8_t *row, int16_t fade, uint8_t *field, uint8_t *white) {
    const Palette *p = &scan->palette;
    int done = p->taught ? 0 : scan->columns & ~7;
    for (int at = done / 64 * 8; 8 * at < scan->columns; at += 8) memset(field + at, 0, 8), memset(white + at, 0, 8);
    if (done) {
        scan->fade = every(fade);
        p->tint ? scan_eights(scan, row, 1, field, white) : scan_eights(scan, row, 0, field, white);
        leave_lanes();
    }
    for (unsigned i = done; i < (unsigned)scan->columns; i++) {
        int colour = pair_class(p, scanline_pair(row, i), scan->limits[i] - fade);
        field[i / 8] |= (colour == FIELD) << i % 8, white[i / 8] |= (colour == WHITE) << i % 8;
    }
}
