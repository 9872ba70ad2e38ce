from typing import Any, Protocol, overload

from ._core import Expr, _Source

class _Builder(Protocol):
    @overload
    def __call__(self, *operands: _Source) -> Expr: ...
    @overload
    def __call__(self, *operands: Any) -> Any: ...

add: _Builder
mul: _Builder
neg: _Builder
abs: _Builder
minimum: _Builder
maximum: _Builder
identity: _Builder
floordiv: _Builder
mod: _Builder
clean_div: _Builder
ceildiv: _Builder
modular_indexing: _Builder
trunc_div: _Builder
trunc_mod: _Builder
pow_by_natural: _Builder
lshift: _Builder
rshift: _Builder
bitwise_and: _Builder
bitwise_or: _Builder
bitwise_xor: _Builder
bitwise_not: _Builder
eq: _Builder
ne: _Builder
lt: _Builder
le: _Builder
gt: _Builder
ge: _Builder
not_: _Builder
and_: _Builder
or_: _Builder
where: _Builder
piecewise: _Builder
int_truediv: _Builder
truediv: _Builder
to_float: _Builder
pow: _Builder
trunc: _Builder
round_decimal: _Builder
floor_to_int: _Builder
ceil_to_int: _Builder
trunc_to_int: _Builder
round_to_int: _Builder
sqrt: _Builder
exp: _Builder
log: _Builder
log2: _Builder
sin: _Builder
cos: _Builder
tan: _Builder
sinh: _Builder
cosh: _Builder
tanh: _Builder
asin: _Builder
acos: _Builder
atan: _Builder
is_non_overlapping_and_dense_indicator: _Builder
