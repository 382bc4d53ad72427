// The whole library. docs/library.md has an example.
#pragma once

#include <catscan/associations.h>
#include <catscan/baseline.h>
#include <catscan/check.h>
#include <catscan/inputs.h>
#include <catscan/launch.h>
#include <catscan/property.h>
#include <catscan/snapshot.h>
#include <catscan/system_index.h>
