/* Starts the fabric, and lends it to one launch at a time. */
#include "device.h"

#include <aecute/core.h>

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Device the_device;

Device *ae_device_acquire(const char *name)
{
    pthread_mutex_lock(&lock);
    if (!the_device.fabric)
        the_device.fabric = ae_fabric_new(NULL);
    if (ae_fabric_fault(the_device.fabric))
        ae_stop("%s", ae_fabric_diagnosis(the_device.fabric));
    ae_fabric_begin(the_device.fabric, name);
    return &the_device;
}

void ae_device_release(Device *device)
{
    ae_fabric_end(device->fabric);
    ae_fabric_clear(device->fabric);
    ae_pool_reset(&device->pool);
    pthread_mutex_unlock(&lock);
}
