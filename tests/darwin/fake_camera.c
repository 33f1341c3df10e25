// Preloaded, this makes a prepared file answer as a USB camera does, and refuse what Video4Linux refuses.
// It is mounted upside down, as the DARwIn-OP's is.
// The file holds the settings below in its first page, then the scene, then the buffers.
#define _GNU_SOURCE
#include <errno.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { MAGIC = 0x4d414346, WIDTH = 320, HEIGHT = 240, SLOT = 1 << 18, BUFFERS = 3, CONTROLS = 5 };

static struct {
    int32_t magic, error, yuyv, padding, light, stalled, torn, frames, controls[CONTROLS];
} camera;

static const struct {
    uint32_t id;
    int32_t least, most, usual, automatic;  // the control that must be `manual` before this one may be set
    int32_t manual;
} controls[CONTROLS] = {
    {V4L2_CID_EXPOSURE_AUTO, 0, 3, 3, -1, 0},
    {V4L2_CID_AUTO_WHITE_BALANCE, 0, 1, 1, -1, 0},
    {V4L2_CID_EXPOSURE_ABSOLUTE, 1, 10000, 166, 0, V4L2_EXPOSURE_MANUAL},
    {V4L2_CID_WHITE_BALANCE_TEMPERATURE, 2000, 10000, 4000, 1, 0},
    {V4L2_CID_GAIN, 0, 255, 64, -1, 0},
};

static int queue[BUFFERS], queued, requested, streaming;
static double queued_at[BUFFERS], last_frame;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static int stride(void) { return 2 * WIDTH + camera.padding; }

static int save(int file, int32_t* field) {
    return pwrite(file, field, 4, (char*)field - (char*)&camera) == 4 ? 0 : EIO;
}

// A light of 100 gives the scene's own brightness at 10 ms and no gain. The first pixel sent counts the frames.
static int expose(int file, int index) {
    static uint8_t scene[HEIGHT][2 * WIDTH], frame[SLOT];
    const double scale = camera.light / 1e4 * camera.controls[2] * (1 + camera.controls[4] / 32.0);
    if (pread(file, scene, sizeof scene, 4096) < 0) return EIO;
    for (int row = 0; row < HEIGHT; ++row) {
        for (int at = 0; at < 2 * WIDTH; ++at) {
            const double value = at % 2 ? scene[row][at] : scene[row][at] * scale;
            const int pixel = WIDTH - 1 - at / 2, turned = at % 2 ? pixel / 2 * 4 + at % 4 : 2 * pixel;
            frame[(HEIGHT - 1 - row) * stride() + turned] = value > 255 ? 255 : value;
        }
    }
    frame[0] = ++camera.frames;
    return pwrite(file, frame, SLOT, (1 + index) * SLOT) < 0 ? EIO : save(file, &camera.frames);
}

static int answer(int file, unsigned request, void* argument) {
    struct v4l2_buffer* buffer = argument;
    const int is_buffer = request == (unsigned)VIDIOC_QUERYBUF || request == (unsigned)VIDIOC_QBUF ||
                          request == (unsigned)VIDIOC_DQBUF;
    if (is_buffer && (buffer->type != V4L2_BUF_TYPE_VIDEO_CAPTURE || buffer->memory != V4L2_MEMORY_MMAP ||
                      buffer->index >= (unsigned)requested))
        return EINVAL;
    int control = 0;
    while (control < CONTROLS && controls[control].id != *(uint32_t*)argument) ++control;

    switch (request) {
    case (unsigned)VIDIOC_S_FMT: {
        struct v4l2_format* format = argument;
        if (format->type != V4L2_BUF_TYPE_VIDEO_CAPTURE) return EINVAL;
        format->fmt.pix = (struct v4l2_pix_format){WIDTH, HEIGHT, camera.yuyv ? V4L2_PIX_FMT_YUYV : V4L2_PIX_FMT_MJPEG,
                                                   V4L2_FIELD_NONE, stride(), stride() * HEIGHT};
        return queued = requested = streaming = 0;
    }
    case (unsigned)VIDIOC_REQBUFS:
        ((struct v4l2_requestbuffers*)argument)->count = requested = BUFFERS;
        return 0;
    case (unsigned)VIDIOC_QUERYBUF:
        buffer->m.offset = (1 + buffer->index) * SLOT, buffer->length = stride() * HEIGHT;
        return 0;
    case (unsigned)VIDIOC_QBUF:
        for (int at = 0; at < queued; ++at)
            if (queue[at] == (int)buffer->index) return EINVAL;
        queue[queued++] = buffer->index, queued_at[buffer->index] = now();
        return 0;
    case (unsigned)VIDIOC_STREAMON:
        streaming = requested;
        return requested ? 0 : EINVAL;
    case (unsigned)VIDIOC_DQBUF: {
        if (!streaming) return EINVAL;
        double taken = last_frame + 1 / 30.0;
        if (queued && taken < queued_at[queue[0]]) taken = queued_at[queue[0]] + 0.001;
        if (!queued || camera.stalled || taken > now()) return EAGAIN;
        buffer->index = queue[0], last_frame = taken;
        memmove(queue, queue + 1, --queued * sizeof *queue);
        buffer->bytesused = stride() * HEIGHT / (camera.torn == 1 ? 2 : 1);
        buffer->flags = camera.torn == 2 ? V4L2_BUF_FLAG_ERROR : 0;
        buffer->timestamp = (struct timeval){taken, (taken - (long)taken) * 1e6};
        return expose(file, buffer->index);
    }
    case (unsigned)VIDIOC_QUERYCTRL: {
        struct v4l2_queryctrl* query = argument;
        if (control == CONTROLS) return EINVAL;
        query->minimum = controls[control].least, query->maximum = controls[control].most;
        query->default_value = controls[control].usual;
        return 0;
    }
    case (unsigned)VIDIOC_S_CTRL: {
        if (control == CONTROLS) return EINVAL;
        const int value = ((struct v4l2_control*)argument)->value, automatic = controls[control].automatic;
        if (value < controls[control].least || value > controls[control].most) return ERANGE;
        if (automatic >= 0 && camera.controls[automatic] != controls[control].manual) return EACCES;
        camera.controls[control] = value;
        return save(file, &camera.controls[control]);
    }
    default:
        return ENOTTY;
    }
}

int ioctl(int file, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void* argument = va_arg(rest, void*);
    va_end(rest);
    if (_IOC_TYPE(request) != 'V' || pread(file, &camera, sizeof camera, 0) != sizeof camera || camera.magic != MAGIC)
        return syscall(SYS_ioctl, file, request, argument);
    errno = camera.error ? camera.error : answer(file, request, argument);
    return errno ? -1 : 0;
}
