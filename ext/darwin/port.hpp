// The serial device: 1,000,000 baud, 8N1, raw. No call waits, and none allocates memory.
#pragma once

#include <fcntl.h>
#include <linux/serial.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <string>

namespace touchline::darwin {

class Port {
public:
    explicit Port(std::string path) : path_(std::move(path)) {}
    Port(const Port&) = delete;
    ~Port() { close(); }

    bool is_open() const { return file_ >= 0; }
    int error() const { return error_; }  // the errno that closed it; EWOULDBLOCK if another program has it

    void open() {
        file_ = ::open(path_.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
        termios mode{};
        mode.c_cflag = CS8 | CLOCAL | CREAD;
        mode.c_cc[VMIN] = 1;  // so that reading nothing is EAGAIN, and 0 means a hang-up
        cfsetspeed(&mode, B1000000);
        if (file_ < 0 || flock(file_, LOCK_EX | LOCK_NB) || tcsetattr(file_, TCSANOW, &mode)) return fail(errno);
        // An FTDI chip otherwise holds replies back for 16 ms. Other devices have no such setting.
        serial_struct serial;
        if (ioctl(file_, TIOCGSERIAL, &serial) == 0) {
            serial.flags = (serial.flags & ~ASYNC_SPD_MASK) | ASYNC_LOW_LATENCY;
            ioctl(file_, TIOCSSERIAL, &serial);
        }
        tcflush(file_, TCIOFLUSH);
        error_ = 0;
    }

    int read(uint8_t* bytes, int room) {
        const int count = int(::read(file_, bytes, room));
        if (count == 0 || (count < 0 && errno != EAGAIN)) fail(count ? errno : EIO);
        return count > 0 ? count : 0;
    }

    void write(const uint8_t* bytes, int count) {
        const int written = int(::write(file_, bytes, count));
        if (written < 0 && errno != EAGAIN)
            fail(errno);
        else if (written < count)
            tcflush(file_, TCOFLUSH);  // old goals must not reach the servos later
    }

    void close() {
        if (file_ >= 0) ::close(file_);
        file_ = -1;
    }

private:
    void fail(int error) { close(), error_ = error; }

    const std::string path_;
    int file_ = -1, error_ = 0;
};

}  // namespace touchline::darwin
