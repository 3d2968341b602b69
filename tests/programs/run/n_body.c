/* Gravitation between all pairs, with vectors passed and returned by value and regions that name members. */
#include <aecute.h>

#include "../support.h"

typedef struct {
    float x, y, z;
} vec3;

typedef struct {
    vec3 position, velocity;
    float mass;
} body;

static vec3 add_scaled(vec3 a, float s, vec3 b)
{
    return (vec3){a.x + s * b.x, a.y + s * b.y, a.z + s * b.z};
}

static void simulate(int n, body *bodies, int steps, float dt)
{
    AE_KERNEL(n_body)
    for (int step = 0; step < steps; step++) {
        for (int i = 0; i < n; i++) {
            AE_SPACE(i);
            AE_INDEPENDENT();
            AE_READS(bodies[AE_SPAN(0, n - 1)].position, bodies[AE_SPAN(0, n - 1)].mass, bodies[i].velocity);
            AE_WRITES(bodies[i].velocity);
            vec3 pull = {0, 0, 0};
            for (int j = 0; j < n; j++) {
                if (j == i)
                    continue;
                vec3 d = add_scaled(bodies[j].position, -1, bodies[i].position);
                float r2 = d.x * d.x + d.y * d.y + d.z * d.z + 1e-3f;
                pull = add_scaled(pull, bodies[j].mass / (r2 * sqrtf(r2)), d);
            }
            bodies[i].velocity = add_scaled(bodies[i].velocity, dt, pull);
        }
        for (int i = 0; i < n; i++) {
            body *b = &bodies[i];
            b->position = add_scaled(b->position, dt, b->velocity);
        }
    }
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 83);
    body *bodies = random_floats(n * (sizeof(body) / sizeof(float)));
    simulate(n, bodies, 3, 0.01f);
    PRINT_ARRAY(bodies, n);
}
