/* Reads whole files, and replaces them atomically. */
#include "polya/file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "polya/memory.h"
#include "polya/work.h"

enum { READ_SIZE = 1 << 22 };

static polya_status cannot(const char *verb, const char *path)
{
    return POLYA_FAIL(POLYA_IO, "cannot %s '%s': %s", verb, path, strerror(errno));
}

static polya_status read_stream(FILE *in, const char *path, char **bytes, size_t *length)
{
    struct stat about;
    const bool sized = fstat(fileno(in), &about) == 0 && S_ISREG(about.st_mode);
    size_t capacity = 0;
    POLYA_TRY(polya_reserve(bytes, &capacity, sized ? (size_t)about.st_size + 1 : BUFSIZ, 1));
    while (!feof(in)) {
        POLYA_TRY(polya_reserve(bytes, &capacity, *length + 1, 1));
        const size_t room = capacity - *length;
        *length += fread(*bytes + *length, 1, room < READ_SIZE ? room : READ_SIZE, in);
        POLYA_TRY(polya_poll(0, 0));
        if (ferror(in))
            return cannot("read", path);
    }
    return POLYA_OK;
}

polya_status polya_read_file(const char *path, char **bytes, size_t *length)
{
    *bytes = nullptr;
    *length = 0;
    if (strcmp(path, "-") == 0) {
        clearerr(stdin);
        return read_stream(stdin, path, bytes, length);
    }
    FILE *in = fopen(path, "rbe");
    if (!in)
        return cannot("read", path);
    const polya_status status = read_stream(in, path, bytes, length);
    fclose(in);
    return status;
}

static polya_status write_stream(FILE *out, const char *path, polya_writer *write, void *context)
{
    POLYA_TRY(write(out, context));
    return fflush(out) != 0 || ferror(out) ? cannot("write", path) : POLYA_OK;
}

static polya_status close_stream(FILE *out, const char *path, polya_status status)
{
    return fclose(out) != 0 && status == POLYA_OK ? cannot("write", path) : status;
}

/* A new file beside the target, so that renaming it is atomic. */
static FILE *open_draft(const char *target, char draft[PATH_MAX])
{
    for (unsigned attempt = 0;; attempt++) {
        if (snprintf(draft, PATH_MAX, "%s.%d-%u.part", target, getpid(), attempt) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return nullptr;
        }
        FILE *out = fopen(draft, "wbxe");
        if (out || errno != EEXIST)
            return out;
    }
}

/* `old` describes the file that is there, or is nullptr. */
static polya_status replace(const char *path, const struct stat *old, polya_writer *write,
                            void *context)
{
    char resolved[PATH_MAX], draft[PATH_MAX];
    const char *target = old && realpath(path, resolved) ? resolved : path;
    FILE *out = old && access(target, W_OK) != 0 ? nullptr : open_draft(target, draft);
    if (!out)
        return cannot("write", path);
    if (old)
        fchmod(fileno(out), old->st_mode & ACCESSPERMS);
    polya_status status = write_stream(out, path, write, context);
    if (status == POLYA_OK && old && fsync(fileno(out)) != 0)
        status = cannot("write", path);
    status = close_stream(out, path, status);
    if (status == POLYA_OK && rename(draft, target) != 0)
        status = cannot("write", path);
    if (status != POLYA_OK)
        unlink(draft);
    return status;
}

polya_status polya_write_file(const char *path, polya_writer *write, void *context)
{
    struct stat old;
    if (strcmp(path, "-") == 0)
        return write_stream(stdout, path, write, context);
    if (stat(path, &old) != 0)
        return replace(path, nullptr, write, context);
    if (S_ISREG(old.st_mode))
        return replace(path, &old, write, context);
    FILE *out = fopen(path, "wbe"); /* a device or a pipe cannot be replaced */
    if (!out)
        return cannot("write", path);
    return close_stream(out, path, write_stream(out, path, write, context));
}

static bool is_folder_now(const char *path)
{
    struct stat about;
    return mkdir(path, ACCESSPERMS) == 0 ||
           (errno == EEXIST && stat(path, &about) == 0 && S_ISDIR(about.st_mode));
}

polya_status polya_make_folder(const char *path)
{
    POLYA_SCRATCH char *parent = polya_duplicate(path, strlen(path) + 1, 1);
    POLYA_NEED(parent);
    for (char *slash = strchr(parent, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(parent, ACCESSPERMS); /* any failure shows in the last step */
        *slash = '/';
    }
    return is_folder_now(path) ? POLYA_OK : cannot("make the folder", path);
}
