/* Gathers every __shared__ variable. */
SECTIONS {
  .noinit (NOLOAD) : {
    PROVIDE_HIDDEN(model_static_shared = .);
    *(.noinit .noinit.*)
    PROVIDE_HIDDEN(model_static_shared_end = .);
  }
} INSERT AFTER .bss;
