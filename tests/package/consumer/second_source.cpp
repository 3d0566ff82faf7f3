#include <tourney/tourney.hpp>
