#include <stdio.h>

int main(void)
{
    return puts("leat " LEAT_VERSION) < 0;
}
