/* Spends a fixed number of looks on a frame: first where the ball was, then on the likeliest blobs. */
#pragma once
#include "networks.h"

enum {
    NO_SCORE = -32768,
    HOPELESS = -3 * ONE, /* to the sieve */
    DOUBTFUL = -3 * ONE, SURE = 3 * ONE, /* between these, the judge looks again */
    FAMILIAR = ONE, /* is added to the score of a ball where the last frame had one */
    WELL_SIZED = ONE, /* and to that of one whose size the pose bears out */
    MAX_FOLLOWED = 7, /* frames without a search, so that a false ball cannot hide the true one */
    MAX_LOOKS = 10,
    SPECK = 6 * FINE, /* a radius */
};

typedef struct {
    Weights weights;
    Pyramid pyramid;
    Guess guesses[MAX_BLOBS];
    int followed;
} Search;

ALWAYS int lies_within(Circle a, Circle b, int reach) {
    return __builtin_abs(a.column - b.column) < reach && __builtin_abs(a.row - b.row) < reach;
}

ALWAYS int is_alike(Circle a, Circle b) {
    return lies_within(a, b, b.radius / 2) && 2 * a.radius < 3 * b.radius && 2 * b.radius < 3 * a.radius;
}

/* Whether the pose allows a ball of this size here, to within a share of `parts`. */
ALWAYS int has_its_size(const Sizing *sizing, Circle circle, int parts) {
    int radius = expected_radius(sizing, circle.column, circle.row);
    return !sizing->known || (radius > 0 && __builtin_abs(circle.radius - radius) < radius / parts + sizing->slack);
}

/* Adds what the judge cannot see. Without a pose, a speck on the carpet passes for a far ball. */
static Guess in_context(Guess guess, const Sizing *sizing, Circle last) {
    if (lies_within(guess.circle, last, 3 * last.radius)) guess.score += FAMILIAR;
    if (!sizing->known && guess.circle.radius < SPECK) guess.score -= (SPECK - guess.circle.radius) * ONE / FINE;
    if (sizing->known) guess.score = has_its_size(sizing, guess.circle, 3) ? guess.score + WELL_SIZED : NO_SCORE;
    return guess;
}

/* Fills `guesses` from the strongest blobs, and counts them. */
static int sift(Search *search, const Picture *picture, const Sizing *sizing, int blobs) {
    int count = 0;
    find_blobs(&search->pyramid, picture, sizing, blobs);
    for (int i = 0; i < blobs; i++)
        if (search->pyramid.blobs[i])
            search->guesses[count++] = sieve(&search->weights, &search->pyramid, search->pyramid.blobs[i]);
    return count;
}

/* Gives the best guess, and strikes out those like it. */
static Guess take_best(Guess *guesses, int count) {
    Guess best = {.score = NO_SCORE};
    for (int i = 0; i < count; i++)
        if (guesses[i].score > best.score) best = guesses[i];
    for (int i = 0; i < count; i++)
        if (is_alike(guesses[i].circle, best.circle)) guesses[i].score = NO_SCORE;
    return best;
}

/* A pose shortens the search and weeds the blobs, which pays for one more look.
   `last` is where the last frame's ball should be now; its radius is 0 if there was none. */
static Guess find_patterned(Search *search, const Picture *picture, const Sizing *sizing, Circle last) {
    int16_t features[FEATURES];
    int area = picture->width * picture->height, looks = between(area / 40000 + sizing->known, 1, MAX_LOOKS);
    Guess best = {.score = NO_SCORE};
    if (last.radius && looks > 1) {
        best = in_context(judge(&search->weights, picture, last, 0, features), sizing, last), looks--;
        if (best.score >= SURE && search->followed++ < MAX_FOLLOWED) return best;
    }
    search->followed = 0;
    int count = sift(search, picture, sizing, between(area / 2300 - 11, 22, 120) - 10 * sizing->known);
    for (Guess *guess = search->guesses; guess < search->guesses + count; guess++)
        if (!has_its_size(sizing, guess->circle, 2) || (best.score > 0 && is_alike(guess->circle, best.circle)))
            guess->score = NO_SCORE;
        else if (!sizing->known) /* or specks, which are many, would take all the looks */
            guess->score += 2 * ONE - 14 * FINE * ONE / guess->circle.radius;
    while (looks-- > 0) {
        Guess guess = take_best(search->guesses, count);
        if (guess.score < HOPELESS) break;
        guess = judge(&search->weights, picture, guess.circle, 0, features);
        if (guess.score > DOUBTFUL && guess.score < SURE && looks > 0) {
            int first = guess.score;
            guess = judge(&search->weights, picture, guess.circle, 1, features), looks--;
            guess.score = (first + guess.score) >> 1;
        }
        guess = in_context(guess, sizing, last);
        if (guess.score > best.score) best = guess;
        if (best.score >= 2 * SURE && !last.radius) break;
    }
    return best;
}
