#include <tourney/tourney.hpp>

int main(int argc, char** argv) { return tourney::tool_main<>(argc, argv); }
