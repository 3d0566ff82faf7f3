#include <tourney/t1.cuh>

int main(int argc, char** argv) { return tourney::tool_main<tourney::t1_on_gpu>(argc, argv); }
