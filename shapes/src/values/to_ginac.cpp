// Apart, so that no other file of the layer includes GiNaC.

#include "symwalk/ginac.hpp"
#include "symwalk/sym_float.hpp"

namespace symwalk {

GiNaC::ex SymNode::ex() const {
  const SymNode simple = simplified();
  return simple.is_constant() ? symwalk::constant(simple.constant()) : to_ex(simple.expr());
}

GiNaC::ex SymInt::ex() const { return node().ex(); }
GiNaC::ex SymBool::ex() const { return node().ex(); }
GiNaC::ex SymFloat::ex() const { return node_.ex(); }

}  // namespace symwalk
