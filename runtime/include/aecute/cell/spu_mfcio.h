/* The part of the SPU's interface to its memory flow controller that the model has, with the SDK's names, values and
 * arguments. As there, the operations are macros. */
#ifndef AECUTE_SPU_MFCIO_H
#define AECUTE_SPU_MFCIO_H

#include <stdint.h>

__extension__ typedef struct mfc_list_element {
    uint64_t notify : 1;
    uint64_t reserved : 16;
    uint64_t size : 15;
    uint64_t eal : 32;
} mfc_list_element_t;

#define MFC_MIN_DMA_SIZE 16
#define MFC_MAX_DMA_SIZE 16384
#define MFC_MAX_DMA_LIST_ELEMENTS 2048
#define MFC_MAX_DMA_LIST_SIZE 16384

#define MFC_BARRIER_ENABLE 0x01
#define MFC_FENCE_ENABLE 0x02
#define MFC_LIST_ENABLE 0x04
#define MFC_PUT_CMD 0x20
#define MFC_GET_CMD 0x40
#define MFC_SNDSIG_CMD 0xA0
#define MFC_BARRIER_CMD 0xC0

#define MFC_TAG_UPDATE_IMMEDIATE 0
#define MFC_TAG_UPDATE_ANY 1
#define MFC_TAG_UPDATE_ALL 2

#define mfc_ea2h(ea) ((unsigned int)((unsigned long long)(ea) >> 32))
#define mfc_ea2l(ea) ((unsigned int)(ea))
#define mfc_hl2ea(high, low) ((unsigned long long)(high) << 32 | (unsigned int)(low))
#define mfc_ceil128(value) (((value) + 127) & ~127)

/* The model's entry points. */
typedef enum {
    AE_CHANNEL_IN_MBOX,
    AE_CHANNEL_SIGNAL1,
    AE_CHANNEL_SIGNAL2,
    AE_CHANNEL_OUT_MBOX,
    AE_CHANNEL_OUT_INTR_MBOX,
    AE_CHANNELS
} AeChannel;

void ae_mfc_issue(unsigned int opcode, volatile void *ls, uint64_t ea, const volatile void *list, unsigned int size,
                  unsigned int tag);
unsigned int ae_mfc_free_slots(void);
void ae_mfc_write_tag_mask(unsigned int mask);
unsigned int ae_mfc_read_tag_mask(void);
unsigned int ae_mfc_read_tag_status(unsigned int update);
unsigned int ae_channel_read(AeChannel channel);
void ae_channel_write(AeChannel channel, unsigned int value);
unsigned int ae_channel_count(AeChannel channel);

/* The class identifiers tid and rid have no effect. */
#define AE_MFC(opcode, ls, ea, list, size, tag, tid, rid) \
    ((void)(tid), (void)(rid), ae_mfc_issue(opcode, ls, (uint64_t)(ea), list, size, tag))
#define AE_MFC_ONE(opcode, ls, ea, ...) AE_MFC(opcode, ls, ea, 0, __VA_ARGS__)
#define AE_MFC_LIST(opcode, ...) AE_MFC((opcode) | MFC_LIST_ENABLE, __VA_ARGS__)
#define AE_MFC_SIGNAL(order, ls, ea, ...) AE_MFC(MFC_SNDSIG_CMD | (order), ls, ea, 0, 4, __VA_ARGS__)

/* (ls, ea, size, tag, tid, rid) */
#define mfc_get(...) AE_MFC_ONE(MFC_GET_CMD, __VA_ARGS__)
#define mfc_getf(...) AE_MFC_ONE(MFC_GET_CMD | MFC_FENCE_ENABLE, __VA_ARGS__)
#define mfc_getb(...) AE_MFC_ONE(MFC_GET_CMD | MFC_BARRIER_ENABLE, __VA_ARGS__)
#define mfc_put(...) AE_MFC_ONE(MFC_PUT_CMD, __VA_ARGS__)
#define mfc_putf(...) AE_MFC_ONE(MFC_PUT_CMD | MFC_FENCE_ENABLE, __VA_ARGS__)
#define mfc_putb(...) AE_MFC_ONE(MFC_PUT_CMD | MFC_BARRIER_ENABLE, __VA_ARGS__)

/* (ls, ea, list, bytes of the list, tag, tid, rid) */
#define mfc_getl(...) AE_MFC_LIST(MFC_GET_CMD, __VA_ARGS__)
#define mfc_getlf(...) AE_MFC_LIST(MFC_GET_CMD | MFC_FENCE_ENABLE, __VA_ARGS__)
#define mfc_getlb(...) AE_MFC_LIST(MFC_GET_CMD | MFC_BARRIER_ENABLE, __VA_ARGS__)
#define mfc_putl(...) AE_MFC_LIST(MFC_PUT_CMD, __VA_ARGS__)
#define mfc_putlf(...) AE_MFC_LIST(MFC_PUT_CMD | MFC_FENCE_ENABLE, __VA_ARGS__)
#define mfc_putlb(...) AE_MFC_LIST(MFC_PUT_CMD | MFC_BARRIER_ENABLE, __VA_ARGS__)

/* (ls, ea, tag, tid, rid) */
#define mfc_sndsig(...) AE_MFC_SIGNAL(0, __VA_ARGS__)
#define mfc_sndsigf(...) AE_MFC_SIGNAL(MFC_FENCE_ENABLE, __VA_ARGS__)
#define mfc_sndsigb(...) AE_MFC_SIGNAL(MFC_BARRIER_ENABLE, __VA_ARGS__)

#define mfc_barrier(tag) ae_mfc_issue(MFC_BARRIER_CMD, 0, 0, 0, 0, tag)
#define mfc_stat_cmd_queue() ae_mfc_free_slots()

#define mfc_write_tag_mask(mask) ae_mfc_write_tag_mask(mask)
#define mfc_read_tag_mask() ae_mfc_read_tag_mask()
#define mfc_read_tag_status_immediate() ae_mfc_read_tag_status(MFC_TAG_UPDATE_IMMEDIATE)
#define mfc_read_tag_status_any() ae_mfc_read_tag_status(MFC_TAG_UPDATE_ANY)
#define mfc_read_tag_status_all() ae_mfc_read_tag_status(MFC_TAG_UPDATE_ALL)

#define spu_read_signal1() ae_channel_read(AE_CHANNEL_SIGNAL1)
#define spu_stat_signal1() ae_channel_count(AE_CHANNEL_SIGNAL1)
#define spu_read_signal2() ae_channel_read(AE_CHANNEL_SIGNAL2)
#define spu_stat_signal2() ae_channel_count(AE_CHANNEL_SIGNAL2)
#define spu_read_in_mbox() ae_channel_read(AE_CHANNEL_IN_MBOX)
#define spu_stat_in_mbox() ae_channel_count(AE_CHANNEL_IN_MBOX)
#define spu_write_out_mbox(value) ae_channel_write(AE_CHANNEL_OUT_MBOX, value)
#define spu_stat_out_mbox() ae_channel_count(AE_CHANNEL_OUT_MBOX)
#define spu_write_out_intr_mbox(value) ae_channel_write(AE_CHANNEL_OUT_INTR_MBOX, value)
#define spu_stat_out_intr_mbox() ae_channel_count(AE_CHANNEL_OUT_INTR_MBOX)

#endif
