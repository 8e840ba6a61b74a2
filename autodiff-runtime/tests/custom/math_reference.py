"""Writes math_reference.txt: the slopes of the math library's functions, by mpmath's numerical differentiation.

    python3 math_reference.py > math_reference.txt

A line is `function arguments -> slopes`. An argument that ends in `i` is an integer, and has no slope.
"""

import struct

import mpmath
from mpmath import mp, mpf

# Enough for a difference quotient to resolve a slope of 1e-300 beside a value of 1.
mp.dps = 700


def whole(rounding):
    return lambda x, y: x - y * rounding(x / y)


def trunc(x):
    return mpmath.sign(x) * mpmath.floor(abs(x))


ANY, STEPS = [-2.25, -1e-30, 0.375, 3.5], [-2.25, 0.375, 1000.75]
UNIT, POSITIVE = [-0.875, 1e-30, 0.25, 1 - 2**-20, 1 - 2**-50], [1e-300, 1e-30, 0.375, 3.5, 1e30, 1e300]
PAIRS = [(1.5, -2.25), (-0.375, 0.25), (7.25, 2.0), (-1e20, 3e20)]
WAVES = [1e-20, 0.375, 3.5, 40.25]

FUNCTIONS = {
    "sin": (mpmath.sin, ANY + [1e22]),
    "cos": (mpmath.cos, ANY + [1e22]),
    "tan": (mpmath.tan, ANY + [1.5707963]),
    "asin": (mpmath.asin, UNIT),
    "acos": (mpmath.acos, UNIT),
    "atan": (mpmath.atan, ANY + [1e15, -1e152]),
    "atan2": (mpmath.atan2, PAIRS + [(1e200, 2e200), (1e-200, -2e-200)]),
    "sinh": (mpmath.sinh, ANY + [80.0, -710.0]),
    "cosh": (mpmath.cosh, ANY + [80.0, -710.0]),
    "tanh": (mpmath.tanh, ANY + [20.0, -300.0]),
    "asinh": (mpmath.asinh, ANY + [1e30, -1e200]),
    "acosh": (mpmath.acosh, [1 + 2**-20, 1.5, 1e30, 1e200]),
    "atanh": (mpmath.atanh, UNIT),
    "exp": (mpmath.exp, ANY + [-80.0, 700.0]),
    "exp2": (lambda x: 2**x, ANY + [-120.0, 1000.0]),
    "exp10": (lambda x: 10**x, ANY + [-30.0, 300.0]),
    "expm1": (mpmath.expm1, ANY + [-40.0, 700.0]),
    "log": (mpmath.log, POSITIVE),
    "log2": (lambda x: mpmath.log(x, 2), POSITIVE),
    "log10": (mpmath.log10, POSITIVE),
    "log1p": (mpmath.log1p, POSITIVE + [2**-20 - 1]),
    "pow": (mpmath.power, [(2.0, 3.0), (0.375, -1.5), (1e-20, 0.5), (1e200, 1.5), (1e-200, 1.25)]),
    "sqrt": (mpmath.sqrt, POSITIVE),
    "cbrt": (lambda x: mpmath.sign(x) * mpmath.cbrt(abs(x)), POSITIVE + [-8.0]),
    "hypot": (mpmath.hypot, PAIRS + [(3e200, 4e200), (3e-200, -4e-200)]),
    "fma": (lambda x, y, z: x * y + z, [(1.5, -2.25, 0.375), (1e20, 1e-20, -1.0), (1e200, 1e-200, 1e200)]),
    "fabs": (abs, ANY + [-1e300]),
    "fmin": (min, PAIRS),
    "fmax": (max, PAIRS),
    "fdim": (lambda x, y: max(x - y, 0), PAIRS),
    "fmod": (whole(trunc), PAIRS + [(1000000.25, 0.75)]),
    "remainder": (whole(mpmath.nint), [(1.5, -2.25), (7.25, 2.0), (-1e20, 3e20), (1000000.25, 0.75)]),
    "copysign": (lambda x, y: abs(x) * mpmath.sign(y), PAIRS),
    "floor": (mpmath.floor, STEPS),
    "ceil": (mpmath.ceil, STEPS),
    "round": (mpmath.nint, STEPS),
    "roundeven": (mpmath.nint, STEPS),
    "rint": (mpmath.nint, STEPS),
    "nearbyint": (mpmath.nint, STEPS),
    "trunc": (trunc, STEPS),
    "ldexp": (mpmath.ldexp, [(0.375, 3), (-2.25, -100), (1e-300, 1000)]),
    "scalbn": (mpmath.ldexp, [(0.375, 3), (-2.25, -100), (1e-300, 1000)]),
    "erf": (mpmath.erf, ANY + [8.0, -26.0]),
    "erfc": (mpmath.erfc, ANY + [8.0, -26.0]),
    "lgamma": (lambda x: mpmath.loggamma(x).real, ANY + [1.0, 9.75, -100.25, 2**-20 - 3, 1e30, 1e-300]),
    "tgamma": (mpmath.gamma, [-2.25, 1e-15, 0.375, 3.5, 30.5, -100.25, 170.0]),
    "j0": (mpmath.j0, WAVES + [-2.25]),
    "j1": (mpmath.j1, WAVES + [-2.25, 0.0]),
    "jn": (mpmath.besselj, [(0, 0.375), (2, 3.5), (-3, 2.25), (20, 0.375), (5, 40.25)]),
    "y0": (lambda x: mpmath.bessely(0, x), WAVES),
    "y1": (lambda x: mpmath.bessely(1, x), WAVES),
    "yn": (mpmath.bessely, [(0, 0.375), (2, 3.5), (-3, 2.25), (20, 3.5), (5, 40.25)]),
}


def slopes(function, point):
    exact = [x if isinstance(x, int) else mpf(x) for x in point]
    for i, x in enumerate(exact):
        if not isinstance(x, int):
            step = (abs(x) or 1) * mpf(10) ** -40
            above, below = ([*exact[:i], x + side, *exact[i + 1 :]] for side in (step, -step))
            yield float((function(*above) - function(*below)) / (2 * step))


def fits_single(x):
    return x == 0 or 1e-37 < abs(x) < 1e37


def line(name, function, point):
    shown = (f"{x}i" if isinstance(x, int) else repr(x) for x in point)
    return " ".join([name, *shown, "->", *map(repr, slopes(function, point))])


for name, (function, points) in FUNCTIONS.items():
    for point in (point if isinstance(point, tuple) else (point,) for point in points):
        print(line(name, function, point))
        if all(map(fits_single, [*point, *slopes(function, point)])) and 1 - 2**-50 not in point:
            single = [x if isinstance(x, int) else struct.unpack("f", struct.pack("f", x))[0] for x in point]
            print(line(name + "f", function, single))
