#pragma once

#define TOURNEY_VERSION "0.1.0"
