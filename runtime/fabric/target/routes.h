/* The colors and routes of a pass. */
#pragma once

#include "orders.h"

/* Binds the sockets of the pass's programs, which are placed already, and paints the routes that it uses. */
void ae_paint_routes(AeFabric *fabric, const Layout *layout);
