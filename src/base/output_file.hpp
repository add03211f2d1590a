#pragma once

#include "oddsmith/output_file.hpp"
