/* Failures. Numerics never raise, print or exit: they return a status and leave a message. */
#ifndef POLYA_STATUS_H
#define POLYA_STATUS_H

#if __STDC_VERSION__ < 202311L
#error "polya's headers are C23: use GCC 16 or later, with -std=c23 or its default"
#endif

typedef enum [[nodiscard]] polya_status {
    POLYA_OK,
    POLYA_INVALID,   /* the caller's input is wrong */
    POLYA_UNDEFINED, /* the input is fine, but the quantity does not exist for it */
    POLYA_LIMIT,     /* past a stated limit */
    POLYA_NUMERICAL, /* a method did not converge */
    POLYA_NO_MEMORY,
    POLYA_IO,
    POLYA_INTERRUPTED
} polya_status;

enum { POLYA_MESSAGE_SIZE = 1024 };

/* The message of this thread's last failure. */
const char *polya_message(void);

/* The arguments may include polya_message(), to put a cause in context. */
[[gnu::format(printf, 1, 2)]] void polya_set_message(const char *format, ...);

/* return POLYA_FAIL(POLYA_INVALID, "alpha is %g, but must be above -sigma", alpha); */
#define POLYA_FAIL(status, ...) (polya_set_message(__VA_ARGS__), (polya_status)(status))

/* Passes a failure on to the caller. */
#define POLYA_TRY(call)                                                                            \
    do {                                                                                           \
        const polya_status polya_tried = (call);                                                   \
        if (polya_tried != POLYA_OK)                                                               \
            return polya_tried;                                                                    \
    } while (0)

/* Passes on a failed allocation, which has left its own message. */
#define POLYA_NEED(allocated)                                                                      \
    do {                                                                                           \
        if (!(allocated))                                                                          \
            return POLYA_NO_MEMORY;                                                                \
    } while (0)

#endif
