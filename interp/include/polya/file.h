/* Whole files in and out. The path "-" is standard input or standard output. */
#ifndef POLYA_FILE_H
#define POLYA_FILE_H

#include <stddef.h>
#include <stdio.h>

#include "polya/status.h"

/* The caller frees `*bytes` with polya_free, even on failure. */
polya_status polya_read_file(const char *path, char **bytes, size_t *length);

/* Need not check its writes: polya_write_file does. */
typedef polya_status polya_writer(FILE *out, void *context);

/* Atomic: a failure, a full disk or a kill leaves the old file whole. Follows a symbolic link. */
polya_status polya_write_file(const char *path, polya_writer *write, void *context);

/* With any parents that are missing. */
polya_status polya_make_folder(const char *path);

#endif
