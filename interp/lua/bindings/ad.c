/* Makes the "ad" metric known to `distance`. */
#include "core/ad/routes.h"
#include "lua/builtin.h"

POLYA_BUILTIN(ad, .summary = "The distance between Lévy intensities.",
              .metrics = POLYA_METRICS(&ad_metric));
