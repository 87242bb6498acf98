/* Goes tile by tile, so that each line of the cache is fetched once. */
#include "core/numbers/transpose.h"

#include "polya/work.h"

enum { TILE = 64 };

static size_t tile_end(size_t start, size_t count)
{
    return count - start < TILE ? count : start + TILE;
}

polya_status numbers_copy_columns(polya_points points, size_t first, size_t count, double *columns)
{
    for (size_t top = 0; top < points.count; top += TILE) {
        const size_t bottom = tile_end(top, points.count);
        for (size_t j = 0; j < count; j++) {
            if (j % TILE == 0)
                POLYA_TRY(polya_poll(0, 0));
            for (size_t i = top; i < bottom; i++)
                columns[j * points.count + i] = points.values[i * points.dimension + first + j];
        }
    }
    return POLYA_OK;
}
