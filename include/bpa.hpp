// libbpa for C++17: owning handles, exceptions and lambdas over bpa.h, which documents each call.
#ifndef BPA_HPP
#define BPA_HPP

#include "bpa/queries.hpp"
#include "bpa/scene.hpp"
#include "bpa/tree.hpp"

#endif
