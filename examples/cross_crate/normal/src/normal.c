/* The standard normal distribution, in logarithms. */

#include <math.h>
#include <stddef.h>

static const double LOG_SQRT_TWO_PI = 0.91893853320467274178;
static const double SQRT_HALF = 0.70710678118654752440;

double normal_log_cdf(double x) {
    if (x > -30.0) {
        return log(0.5 * erfc(-x * SQRT_HALF));
    }
    /* erfc is about to underflow, so use the asymptotic series of Mills' ratio. */
    double r = 1.0 / (x * x);
    double series = r * (-1.0 + r * (3.0 + r * (-15.0 + r * 105.0)));
    return -0.5 * x * x - LOG_SQRT_TWO_PI - log(-x) + log1p(series);
}

double normal_log_density(const double *sample, size_t count) {
    double total = 0.0;
    for (size_t i = 0; i < count; i++) {
        total -= 0.5 * sample[i] * sample[i] + LOG_SQRT_TWO_PI;
    }
    return total;
}
