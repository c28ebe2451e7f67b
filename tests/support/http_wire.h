/* http_wire.h: a blocking client that sends raw bytes over loopback. Any surprise, or a long
 * silence, fails the test. */
#ifndef LEAT_TESTS_HTTP_WIRE_H
#define LEAT_TESTS_HTTP_WIRE_H
#include "base/buffer.h"

#define WIRE_GET(target) "GET " target " HTTP/1.1\r\nHost: h\r\n\r\n"
/* Without the empty line, so that more headers can follow. */
#define WIRE_POST(target) "POST " target " HTTP/1.1\r\nHost: h\r\n"

struct wire_answer {
    unsigned status;
    char head[1024];
    char body[256]; /* Its start. */
    size_t body_bytes;
};

/* A socket of that family that is not yet connected. */
int wire_socket(int family);
bool wire_try_connect(int fd, int family, uint16_t port);
int wire_connect(uint16_t port);
void wire_send(int fd, const char *text);
void wire_send_filler(int fd, size_t count);
/* Sends the head of a POST that declares `length`. */
void wire_declare(int fd, const char *target, size_t length);
/* Repeats `text` until the server stops taking it or `bytes_max` are sent. Returns the bytes sent.
 */
size_t wire_flood(int fd, const char *text, size_t bytes_max);

/* Reads no further than the head. */
struct wire_answer wire_read_head(int fd);
struct wire_answer wire_read(int fd);
/* Reads an answer, which must have this status and body. */
struct wire_answer wire_expect(int fd, unsigned status, const char *body);
/* The connection must still serve a request. Closes it. */
void wire_expect_usable(int fd);
/* The server must end the connection, without a reset or any more bytes. Closes it. */
void wire_expect_end(int fd);
/* Reads until the connection ends in any way, closes it, and returns the count of bytes. */
size_t wire_drain(int fd);
bool wire_is_silent_for(int fd, int duration_ms);
/* Closes with a reset. */
void wire_reset(int fd);
#endif
