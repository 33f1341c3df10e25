/* Loops of rows.h for the Geode, whose compiler makes no vector code. They take eight pairs at a time. */
#pragma once

INLINE Lanes smaller_bytes(Lanes a, Lanes b) { return (Lanes)__builtin_ia32_pminub((__v8qi)a, (__v8qi)b); }
INLINE Lanes larger_bytes(Lanes a, Lanes b) { return (Lanes)__builtin_ia32_pmaxub((__v8qi)a, (__v8qi)b); }
INLINE int top_bits(Lanes a) { return __builtin_ia32_pmovmskb((__v8qi)a); }

typedef const uint8_t Pair[4];

/* `is_field` for four scanlines. Keeps their Y, U and V. Written out, as the compiler adds a quarter in moves. */
INLINE Lanes are_field(const Scan *s, const uint8_t *row, const int16_t *limits, int tinted, Lanes *yuv) {
    Lanes u, v, y, a, b;
#define PAIR(scanline) "m"(*(Pair *)scanline_pair(row, scanline))
    __asm__("movd %3, %0; punpcklwd %4, %0; movd %5, %2; punpcklwd %6, %2;"
            "movq %0, %1; punpckldq %2, %0; punpckhdq %2, %1"
            : "=&y"(u), "=&y"(v), "=&y"(y) : PAIR(0), PAIR(1), PAIR(2), PAIR(3));
    __asm__("movq %0, %2; movq %1, %3; pand %7, %2; pand %7, %3; paddw %3, %2;"
            "psrlw $1, %2; psrlw $8, %0; psrlw $8, %1; movq %2, %4; movq %0, %5; movq %1, %6"
            : "+y"(u), "+y"(v), "=&y"(y), "=&y"(a), "=m"(yuv[0]), "=m"(yuv[1]), "=m"(yuv[2]) : "m"(s->low_byte));
    /* The greenness, into u. */
    __asm__("movq %0, %2; movq %1, %3; pmullw %4, %0; pmullw %5, %1; paddw %1, %0; psubw %6, %0;"
            "pmullw %7, %2; pmullw %8, %3; paddw %3, %2; psubw %9, %2; pminsw %2, %0"
            : "+y"(u), "+y"(v), "=&y"(a), "=&y"(b)
            : "m"(s->warm_u), "m"(s->warm_v), "m"(s->warm_grey), "m"(s->cold_u), "m"(s->cold_v), "m"(s->cold_grey));
    /* The response, into y. */
    __asm__("movq %0, %1; paddw %2, %0; pmulhuw %3, %0; paddw %4, %1; psrlw $4, %1; pminsw %1, %0"
            : "+y"(y), "=&y"(a) : "m"(s->shadow_start), "m"(s->shade), "m"(s->light_start));
    if (tinted) y = add(y, shift_down(_mm_mullo_pi16(_mm_subs_pu16(yuv[0], s->luma), s->tint), 6));
    __asm__("pmullw %2, %1; pcmpgtw %1, %0" : "+y"(u), "+y"(y) : "m"(*(const LooseLanes *)limits));
    return u;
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
    for (int at = 0, end = s->columns >> 3; at < end; at++, row = scanline_pair(row, 8)) {
        const int16_t *limits = s->limits + 8 * at;
        Lanes left[3], right[3], first = are_field(s, row, limits, tinted, left);
        int fields = top_bits(_mm_packs_pi16(first, are_field(s, scanline_pair(row, 4), limits + 4, tinted, right)));
        field[at] = fields, white[at] = fields == 255 ? 0 : are_white(s, left, right) & ~fields;
    }
}

static APART void scan_singly(const Scan *scan, const uint8_t *row, unsigned first, uint8_t *field, uint8_t *white) {
    for (unsigned at = first / 8; at < (scan->columns + 63u) / 64 * 8; at++) field[at] = white[at] = 0;
    for (unsigned i = first; i < (unsigned)scan->columns; i++) {
        int colour = pair_class(&scan->palette, scanline_pair(row, i), scan->limits[i]);
        field[i / 8] |= (colour == FIELD) << i % 8, white[i / 8] |= (colour == WHITE) << i % 8;
    }
}

static APART void scan_row_by_mmx(Scan *scan, const uint8_t *row, int16_t fade, uint8_t *field, uint8_t *white) {
    if (fade != scan->fade) { /* which few rows change */
        for (int at = 0; at < scan->columns; at += LANES)
            store(scan->limits + at, add(load(scan->limits + at), every(scan->fade - fade)));
        scan->fade = fade;
    }
    if (scan->palette.taught) {
        scan_singly(scan, row, 0, field, white);
    } else {
        scan->palette.tint ? scan_eights(scan, row, 1, field, white) : scan_eights(scan, row, 0, field, white);
        if (scan->columns % 64) scan_singly(scan, row, scan->columns & ~7, field, white);
    }
    leave_lanes();
}

/* The bytes of a pair and of the next but one, in turns. The compiler would load eight bytes. */
INLINE Lanes two_pairs(const uint8_t *pair) {
    Lanes bytes;
    __asm__("movd %1, %0; punpcklbw %2, %0" : "=&y"(bytes) : "m"(*(Pair *)pair), "m"(*(Pair *)(pair + 8)));
    return bytes;
}

/* Passes over every second pair while it is plainly neither yellow nor blue. */
INLINE const uint8_t *pass_plain_pairs(const uint8_t *pair, const uint8_t *end) {
    for (; end - pair > 56; pair += 64) {
        Lanes a = two_pairs(pair), b = two_pairs(pair + 16), c = two_pairs(pair + 32), d = two_pairs(pair + 48);
        Lanes u = _mm_unpackhi_pi32(_mm_unpacklo_pi16(a, b), _mm_unpacklo_pi16(c, d));
        Lanes v = _mm_unpackhi_pi32(_mm_unpackhi_pi16(a, b), _mm_unpackhi_pi16(c, d));
        Lanes least_v = mean_bytes(mean_bytes(u, every(0)), every(257 * 168)); /* under (256 + u) / 3 */
        Lanes yellow = smaller_bytes(_mm_subs_pu8(v, least_v), _mm_subs_pu8(every(257 * (128 - 16)), u));
        int plain = top_bits(_mm_cmpeq_pi8(larger_bytes(yellow, _mm_subs_pu8(u, every(257 * (128 + 16)))), every(0)));
        if (plain != 255) {
            pair += 8 * __builtin_ctz(~plain);
            break;
        }
    }
    leave_lanes();
    return pair;
}
