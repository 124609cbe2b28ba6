! crossgemm for Fortran 2003. Compile this file with your own compiler; docs/bindings.md describes it.
module crossgemm
    use, intrinsic :: iso_c_binding
    implicit none
    private

    public :: gemm_create, gemm_destroy, gemm_synchronize, gemm_set_stream, gemm_set_math, gemm_set_workspace_limit
    public :: gemm_set_tolerance, gemm_get_tolerance
    public :: gemm_malloc, gemm_free, gemm_copy, gemm_backend, gemm_status_text, gemm_last_error, gemm_last_method
    public :: gemm_complex_f64, gemm_complex_f64_strided_batched, gemm_complex_f64_batched
    public :: gemm_complex_f32, gemm_complex_f32_strided_batched, gemm_complex_f32_batched
    public :: gemm_real_f64, gemm_real_f64_strided_batched, gemm_real_f64_batched
    public :: gemm_real_f32, gemm_real_f32_strided_batched, gemm_real_f32_batched
    public :: gemm_f16_f32, gemm_f16_f32_strided_batched, gemm_f16_f32_batched
    public :: gemm_bf16_f32, gemm_bf16_f32_strided_batched, gemm_bf16_f32_batched
    public :: gemm_multiply, gemm_multiply_grouped, gemm_prepare, gemm_release
    public :: gemm_herk, gemm_syrk, gemm_her2k, gemm_syr2k, gemm_hemm, gemm_symm, gemm_trmm, gemm_trsm
    public :: gemm_trsm_strided_batched, gemm_trsm_batched
    public :: gemm_getrf, gemm_getrs, gemm_potrf, gemm_potrs

    integer, parameter, public :: GEMM_SUCCESS = 0, GEMM_INVALID_ARGUMENT = 1, GEMM_NO_DEVICE = 2, &
                                  GEMM_OUT_OF_MEMORY = 3, GEMM_NOT_SUPPORTED = 4, GEMM_DEVICE_ERROR = 5
    integer, parameter, public :: GEMM_ROW_MAJOR = 101, GEMM_COL_MAJOR = 102
    integer, parameter, public :: GEMM_NO_TRANS = 111, GEMM_TRANS = 112, GEMM_CONJ_TRANS = 113, GEMM_CONJ = 114
    integer, parameter, public :: GEMM_MATH_DEFAULT = 0, GEMM_MATH_NATIVE = 1, GEMM_MATH_INTEGER = 2, &
                                  GEMM_MATH_FAST = 3, GEMM_MATH_TF32 = 4, GEMM_MATH_NORMWISE = 5, &
                                  GEMM_MATH_REPRODUCIBLE = 6
    integer, parameter, public :: GEMM_TYPE_COMPLEX_F64 = 0, GEMM_TYPE_COMPLEX_F32 = 1, GEMM_TYPE_F64 = 2, &
                                  GEMM_TYPE_F32 = 3, GEMM_TYPE_F16 = 4, GEMM_TYPE_BF16 = 5
    integer, parameter, public :: GEMM_FULL = 0, GEMM_UPPER = 121, GEMM_LOWER = 122
    integer, parameter, public :: GEMM_NON_UNIT = 131, GEMM_UNIT = 132, GEMM_LEFT = 141, GEMM_RIGHT = 142
    integer, parameter, public :: GEMM_ROUTINE_GEMM = 0, GEMM_ROUTINE_HERK = 1, GEMM_ROUTINE_SYRK = 2, &
                                  GEMM_ROUTINE_HER2K = 3, GEMM_ROUTINE_SYR2K = 4, GEMM_ROUTINE_HEMM = 5, &
                                  GEMM_ROUTINE_SYMM = 6, GEMM_ROUTINE_TRMM = 7, GEMM_ROUTINE_TRSM = 8, &
                                  GEMM_ROUTINE_GEADD = 9, GEMM_ROUTINE_GETRF = 10, GEMM_ROUTINE_POTRF = 11, &
                                  GEMM_ROUTINE_GETRS = 12, GEMM_ROUTINE_POTRS = 13
    integer, parameter, public :: GEMM_POINTER_TABLES = 1, GEMM_STREAM_ORDERED_SCALARS = 2, GEMM_KEEP_METHOD = 4, &
                                  GEMM_NO_ALLOCATION_NODES = 8, GEMM_GUEST = 16, GEMM_HERMITIAN_C = 32, &
                                  GEMM_WIDE_PIVOTS = 64, GEMM_REAL_A = 128, GEMM_REAL_B = 256

    ! Until gemm_create, and after gemm_destroy, it stands for the default context.
    type, public :: gemm_context
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, bind(c), public :: gemm_half
        integer(c_int16_t) :: bits
    end type

    type, bind(c), public :: gemm_bf16
        integer(c_int16_t) :: bits
    end type

    ! The calls that take it set its size.
    type, bind(c), public :: gemm_product
        integer(c_size_t) :: size = 0
        integer(c_int) :: type = 0, order = 0, op_a = 0, op_b = 0, fill = 0, flags = 0
        integer(c_int64_t) :: m = 0, n = 0, k = 0
        type(c_ptr) :: alpha = c_null_ptr, a = c_null_ptr
        integer(c_int64_t) :: lda = 0, stride_a = 0
        type(c_ptr) :: b = c_null_ptr
        integer(c_int64_t) :: ldb = 0, stride_b = 0
        type(c_ptr) :: beta = c_null_ptr, c = c_null_ptr
        integer(c_int64_t) :: ldc = 0, stride_c = 0, batch = 0
        integer(c_int) :: routine = 0, uplo = 0, side = 0, diag = 0
        type(c_ptr) :: prepared_a = c_null_ptr, prepared_b = c_null_ptr
        type(c_ptr) :: pivots = c_null_ptr, info = c_null_ptr
    end type

    abstract interface
        integer(c_int) function c_strided(ctx, order, op_a, op_b, m, n, k, alpha, a, lda, stride_a, &
                                          b, ldb, stride_b, beta, c, ldc, stride_c, batch) bind(c)
            import
            type(c_ptr), value :: ctx, alpha, a, b, beta, c
            integer(c_int), value :: order, op_a, op_b
            integer(c_int64_t), value :: m, n, k, lda, stride_a, ldb, stride_b, ldc, stride_c, batch
        end function

        integer(c_int) function c_tables(ctx, order, op_a, op_b, m, n, k, alpha, a, lda, &
                                         b, ldb, beta, c, ldc, batch) bind(c)
            import
            type(c_ptr), value :: ctx, alpha, a, b, beta, c
            integer(c_int), value :: order, op_a, op_b
            integer(c_int64_t), value :: m, n, k, lda, ldb, ldc, batch
        end function
    end interface

    ! A single product is a strided batch of one.
    integer(c_int64_t), parameter :: no_strides(3) = 0
    procedure(c_strided), bind(c, name="gemm_complex_f64_strided_batched") :: c_complex_f64_strided
    procedure(c_strided), bind(c, name="gemm_complex_f32_strided_batched") :: c_complex_f32_strided
    procedure(c_strided), bind(c, name="gemm_real_f64_strided_batched") :: c_real_f64_strided
    procedure(c_strided), bind(c, name="gemm_real_f32_strided_batched") :: c_real_f32_strided
    procedure(c_strided), bind(c, name="gemm_f16_f32_strided_batched") :: c_f16_f32_strided
    procedure(c_strided), bind(c, name="gemm_bf16_f32_strided_batched") :: c_bf16_f32_strided
    procedure(c_tables), bind(c, name="gemm_complex_f64_batched") :: c_complex_f64_tables
    procedure(c_tables), bind(c, name="gemm_complex_f32_batched") :: c_complex_f32_tables
    procedure(c_tables), bind(c, name="gemm_real_f64_batched") :: c_real_f64_tables
    procedure(c_tables), bind(c, name="gemm_real_f32_batched") :: c_real_f32_tables
    procedure(c_tables), bind(c, name="gemm_f16_f32_batched") :: c_f16_f32_tables
    procedure(c_tables), bind(c, name="gemm_bf16_f32_batched") :: c_bf16_f32_tables

    interface
        integer(c_int) function c_create(ctx, device) bind(c, name="gemm_create")
            import
            type(c_ptr), intent(out) :: ctx
            integer(c_int), value :: device
        end function

        subroutine c_destroy(ctx) bind(c, name="gemm_destroy")
            import
            type(c_ptr), value :: ctx
        end subroutine

        integer(c_int) function c_synchronize(ctx) bind(c, name="gemm_synchronize")
            import
            type(c_ptr), value :: ctx
        end function

        integer(c_int) function c_set_stream(ctx, stream) bind(c, name="gemm_set_stream")
            import
            type(c_ptr), value :: ctx, stream
        end function

        integer(c_int) function c_set_math(ctx, math) bind(c, name="gemm_set_math")
            import
            type(c_ptr), value :: ctx
            integer(c_int), value :: math
        end function

        integer(c_int) function c_set_tolerance(ctx, tolerance) bind(c, name="gemm_set_tolerance")
            import
            type(c_ptr), value :: ctx
            real(c_double), value :: tolerance
        end function

        integer(c_int) function c_get_tolerance(ctx, tolerance) bind(c, name="gemm_get_tolerance")
            import
            type(c_ptr), value :: ctx
            real(c_double), intent(out) :: tolerance
        end function

        integer(c_int) function c_set_workspace_limit(ctx, bytes) bind(c, name="gemm_set_workspace_limit")
            import
            type(c_ptr), value :: ctx
            integer(c_size_t), value :: bytes
        end function

        integer(c_int) function c_malloc(ctx, memory, bytes) bind(c, name="gemm_malloc")
            import
            type(c_ptr), value :: ctx
            type(c_ptr), intent(out) :: memory
            integer(c_size_t), value :: bytes
        end function

        integer(c_int) function c_free(ctx, memory) bind(c, name="gemm_free")
            import
            type(c_ptr), value :: ctx, memory
        end function

        integer(c_int) function c_copy(ctx, to, from, bytes) bind(c, name="gemm_copy")
            import
            type(c_ptr), value :: ctx, to, from
            integer(c_size_t), value :: bytes
        end function

        integer(c_int) function c_multiply(ctx, product) bind(c, name="gemm_multiply")
            import
            type(c_ptr), value :: ctx
            type(gemm_product) :: product
        end function

        integer(c_int) function c_multiply_grouped(ctx, products, count) bind(c, name="gemm_multiply_grouped")
            import
            type(c_ptr), value :: ctx
            type(gemm_product) :: products(*)
            integer(c_int64_t), value :: count
        end function

        integer(c_int) function c_prepare(ctx, product, side, operand) bind(c, name="gemm_prepare")
            import
            type(c_ptr), value :: ctx
            type(gemm_product) :: product
            integer(c_int), value :: side
            type(c_ptr), intent(out) :: operand
        end function

        subroutine c_release(operand) bind(c, name="gemm_release")
            import
            type(c_ptr), value :: operand
        end subroutine

        integer(c_int) function c_getrf(ctx, type, order, m, n, a, lda, pivots, info) bind(c, name="gemm_getrf")
            import
            type(c_ptr), value :: ctx, a, pivots, info
            integer(c_int), value :: type, order
            integer(c_int64_t), value :: m, n, lda
        end function

        integer(c_int) function c_getrs(ctx, type, order, op_a, n, nrhs, a, lda, pivots, b, ldb) bind(c, name="gemm_getrs")
            import
            type(c_ptr), value :: ctx, a, pivots, b
            integer(c_int), value :: type, order, op_a
            integer(c_int64_t), value :: n, nrhs, lda, ldb
        end function

        integer(c_int) function c_potrf(ctx, type, order, uplo, n, a, lda, info) bind(c, name="gemm_potrf")
            import
            type(c_ptr), value :: ctx, a, info
            integer(c_int), value :: type, order, uplo
            integer(c_int64_t), value :: n, lda
        end function

        integer(c_int) function c_potrs(ctx, type, order, uplo, n, nrhs, a, lda, b, ldb) bind(c, name="gemm_potrs")
            import
            type(c_ptr), value :: ctx, a, b
            integer(c_int), value :: type, order, uplo
            integer(c_int64_t), value :: n, nrhs, lda, ldb
        end function

        pure type(c_ptr) function c_backend() bind(c, name="gemm_backend")
            import
        end function

        pure type(c_ptr) function c_status_text(status) bind(c, name="gemm_status_text")
            import
            integer(c_int), value, intent(in) :: status
        end function

        pure type(c_ptr) function c_last_error() bind(c, name="gemm_last_error")
            import
        end function

        pure type(c_ptr) function c_last_method(ctx) bind(c, name="gemm_last_method")
            import
            type(c_ptr), value, intent(in) :: ctx
        end function

        pure integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
            import
            type(c_ptr), value, intent(in) :: text
        end function
    end interface

contains

    ! No address is intent(in), from which an optimiser may conclude that nothing is written through it.

    integer function gemm_create(ctx, device) result(status)
        type(gemm_context), intent(out) :: ctx
        integer, intent(in) :: device
        status = c_create(ctx%handle, int(device, c_int))
    end function

    subroutine gemm_destroy(ctx)
        type(gemm_context), intent(inout) :: ctx
        call c_destroy(ctx%handle)
        ctx%handle = c_null_ptr
    end subroutine

    integer function gemm_synchronize(ctx) result(status)
        type(gemm_context), intent(in) :: ctx
        status = c_synchronize(ctx%handle)
    end function

    integer function gemm_set_stream(ctx, stream) result(status)
        type(gemm_context), intent(in) :: ctx
        type(c_ptr), value :: stream
        status = c_set_stream(ctx%handle, stream)
    end function

    integer function gemm_set_math(ctx, math) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: math
        status = c_set_math(ctx%handle, int(math, c_int))
    end function

    integer function gemm_set_tolerance(ctx, tolerance) result(status)
        type(gemm_context), intent(in) :: ctx
        real(c_double), intent(in) :: tolerance
        status = c_set_tolerance(ctx%handle, tolerance)
    end function

    integer function gemm_get_tolerance(ctx, tolerance) result(status)
        type(gemm_context), intent(in) :: ctx
        real(c_double), intent(out) :: tolerance
        status = c_get_tolerance(ctx%handle, tolerance)
    end function

    integer function gemm_set_workspace_limit(ctx, bytes) result(status)
        type(gemm_context), intent(in) :: ctx
        integer(c_size_t), intent(in) :: bytes
        status = c_set_workspace_limit(ctx%handle, bytes)
    end function

    integer function gemm_malloc(ctx, memory, bytes) result(status)
        type(gemm_context), intent(in) :: ctx
        type(c_ptr), intent(out) :: memory
        integer(c_size_t), intent(in) :: bytes
        status = c_malloc(ctx%handle, memory, bytes)
    end function

    integer function gemm_free(ctx, memory) result(status)
        type(gemm_context), intent(in) :: ctx
        type(c_ptr), value :: memory
        status = c_free(ctx%handle, memory)
    end function

    integer function gemm_copy(ctx, to, from, bytes) result(status)
        type(gemm_context), intent(in) :: ctx
        type(c_ptr), value :: to, from
        integer(c_size_t), intent(in) :: bytes
        status = c_copy(ctx%handle, to, from, bytes)
    end function

    ! ---- Text. No result has a deferred length, which gfortran keeps in a variable that threads share. ----

    subroutine copy_text(address, text)
        type(c_ptr), value :: address
        character(*), intent(out) :: text
        character(kind=c_char), pointer :: letters(:)
        call c_f_pointer(address, letters, [len(text)])
        text = transfer(letters, text)
    end subroutine

    function gemm_backend() result(text)
        character(c_strlen(c_backend())) :: text
        call copy_text(c_backend(), text)
    end function

    function gemm_status_text(status) result(text)
        integer, intent(in) :: status
        character(c_strlen(c_status_text(int(status, c_int)))) :: text
        call copy_text(c_status_text(int(status, c_int)), text)
    end function

    function gemm_last_error() result(text)
        character(c_strlen(c_last_error())) :: text
        call copy_text(c_last_error(), text)
    end function

    function gemm_last_method(ctx) result(text)
        type(gemm_context), intent(in) :: ctx
        character(c_strlen(c_last_method(ctx%handle))) :: text
        call copy_text(c_last_method(ctx%handle), text)
    end function

    ! ---- Products. Arrays have assumed size, so only an address is taken, and it may be the device's. ----

    integer function strided(c_product, ctx, order, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, &
                             strides, batch)
        procedure(c_strided) :: c_product
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc, batch
        type(c_ptr), value :: alpha, a, b, beta, c
        integer(c_int64_t), intent(in) :: strides(3)
        strided = c_product(ctx%handle, int(order, c_int), int(op_a, c_int), int(op_b, c_int), &
                            wide(m), wide(n), wide(k), alpha, a, wide(lda), strides(1), b, wide(ldb), strides(2), &
                            beta, c, wide(ldc), strides(3), wide(batch))
    end function

    integer function tables(c_product, ctx, order, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, batch)
        procedure(c_tables) :: c_product
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc, batch
        type(c_ptr), value :: alpha, beta
        type(c_ptr), target :: a(*), b(*), c(*)
        tables = c_product(ctx%handle, int(order, c_int), int(op_a, c_int), int(op_b, c_int), &
                           wide(m), wide(n), wide(k), alpha, c_loc(a), wide(lda), c_loc(b), wide(ldb), &
                           beta, c_loc(c), wide(ldc), wide(batch))
    end function

    pure integer(c_int64_t) function wide(count)
        integer, intent(in) :: count
        wide = count
    end function

    integer function gemm_complex_f64( &
        ctx, order, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc
        complex(c_double_complex), intent(in), target :: alpha, beta, a(*), b(*)
        complex(c_double_complex), intent(inout), target :: c(*)
        status = strided(c_complex_f64_strided, ctx, order, op_a, op_b, m, n, k, c_loc(alpha), c_loc(a), lda, &
                         c_loc(b), ldb, c_loc(beta), c_loc(c), ldc, no_strides, 1)
    end function

    integer function gemm_complex_f64_strided_batched(ctx, order, op_a, op_b, m, n, k, &
        alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, batch) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc, batch
        integer(c_int64_t), intent(in) :: stride_a, stride_b, stride_c
        complex(c_double_complex), intent(in), target :: alpha, beta, a(*), b(*)
        complex(c_double_complex), intent(inout), target :: c(*)
        status = strided(c_complex_f64_strided, ctx, order, op_a, op_b, m, n, k, c_loc(alpha), c_loc(a), lda, &
                         c_loc(b), ldb, c_loc(beta), c_loc(c), ldc, [stride_a, stride_b, stride_c], batch)
    end function

    integer function gemm_complex_f64_batched( &
        ctx, order, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, batch) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc, batch
        complex(c_double_complex), intent(in), target :: alpha, beta
        type(c_ptr), target :: a(*), b(*), c(*)
        status = tables(c_complex_f64_tables, ctx, order, op_a, op_b, m, n, k, c_loc(alpha), a, lda, &
                        b, ldb, c_loc(beta), c, ldc, batch)
    end function

    integer function gemm_complex_f32( &
        ctx, order, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc
        complex(c_float_complex), intent(in), target :: alpha, beta, a(*), b(*)
        complex(c_float_complex), intent(inout), target :: c(*)
        status = strided(c_complex_f32_strided, ctx, order, op_a, op_b, m, n, k, c_loc(alpha), c_loc(a), lda, &
                         c_loc(b), ldb, c_loc(beta), c_loc(c), ldc, no_strides, 1)
    end function

    integer function gemm_complex_f32_strided_batched(ctx, order, op_a, op_b, m, n, k, &
        alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, batch) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc, batch
        integer(c_int64_t), intent(in) :: stride_a, stride_b, stride_c
        complex(c_float_complex), intent(in), target :: alpha, beta, a(*), b(*)
        complex(c_float_complex), intent(inout), target :: c(*)
        status = strided(c_complex_f32_strided, ctx, order, op_a, op_b, m, n, k, c_loc(alpha), c_loc(a), lda, &
                         c_loc(b), ldb, c_loc(beta), c_loc(c), ldc, [stride_a, stride_b, stride_c], batch)
    end function

    integer function gemm_complex_f32_batched( &
        ctx, order, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, batch) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc, batch
        complex(c_float_complex), intent(in), target :: alpha, beta
        type(c_ptr), target :: a(*), b(*), c(*)
        status = tables(c_complex_f32_tables, ctx, order, op_a, op_b, m, n, k, c_loc(alpha), a, lda, &
                        b, ldb, c_loc(beta), c, ldc, batch)
    end function

    integer function gemm_real_f64( &
        ctx, order, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc
        real(c_double), intent(in), target :: alpha, beta, a(*), b(*)
        real(c_double), intent(inout), target :: c(*)
        status = strided(c_real_f64_strided, ctx, order, op_a, op_b, m, n, k, c_loc(alpha), c_loc(a), lda, &
                         c_loc(b), ldb, c_loc(beta), c_loc(c), ldc, no_strides, 1)
    end function

    integer function gemm_real_f64_strided_batched(ctx, order, op_a, op_b, m, n, k, &
        alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, batch) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc, batch
        integer(c_int64_t), intent(in) :: stride_a, stride_b, stride_c
        real(c_double), intent(in), target :: alpha, beta, a(*), b(*)
        real(c_double), intent(inout), target :: c(*)
        status = strided(c_real_f64_strided, ctx, order, op_a, op_b, m, n, k, c_loc(alpha), c_loc(a), lda, &
                         c_loc(b), ldb, c_loc(beta), c_loc(c), ldc, [stride_a, stride_b, stride_c], batch)
    end function

    integer function gemm_real_f64_batched( &
        ctx, order, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, batch) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc, batch
        real(c_double), intent(in), target :: alpha, beta
        type(c_ptr), target :: a(*), b(*), c(*)
        status = tables(c_real_f64_tables, ctx, order, op_a, op_b, m, n, k, c_loc(alpha), a, lda, &
                        b, ldb, c_loc(beta), c, ldc, batch)
    end function

    integer function gemm_real_f32( &
        ctx, order, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc
        real(c_float), intent(in), target :: alpha, beta, a(*), b(*)
        real(c_float), intent(inout), target :: c(*)
        status = strided(c_real_f32_strided, ctx, order, op_a, op_b, m, n, k, c_loc(alpha), c_loc(a), lda, &
                         c_loc(b), ldb, c_loc(beta), c_loc(c), ldc, no_strides, 1)
    end function

    integer function gemm_real_f32_strided_batched(ctx, order, op_a, op_b, m, n, k, &
        alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, batch) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc, batch
        integer(c_int64_t), intent(in) :: stride_a, stride_b, stride_c
        real(c_float), intent(in), target :: alpha, beta, a(*), b(*)
        real(c_float), intent(inout), target :: c(*)
        status = strided(c_real_f32_strided, ctx, order, op_a, op_b, m, n, k, c_loc(alpha), c_loc(a), lda, &
                         c_loc(b), ldb, c_loc(beta), c_loc(c), ldc, [stride_a, stride_b, stride_c], batch)
    end function

    integer function gemm_real_f32_batched( &
        ctx, order, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, batch) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc, batch
        real(c_float), intent(in), target :: alpha, beta
        type(c_ptr), target :: a(*), b(*), c(*)
        status = tables(c_real_f32_tables, ctx, order, op_a, op_b, m, n, k, c_loc(alpha), a, lda, &
                        b, ldb, c_loc(beta), c, ldc, batch)
    end function

    integer function gemm_f16_f32( &
        ctx, order, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc
        real(c_float), intent(in), target :: alpha, beta
        type(gemm_half), intent(in), target :: a(*), b(*)
        real(c_float), intent(inout), target :: c(*)
        status = strided(c_f16_f32_strided, ctx, order, op_a, op_b, m, n, k, c_loc(alpha), c_loc(a), lda, &
                         c_loc(b), ldb, c_loc(beta), c_loc(c), ldc, no_strides, 1)
    end function

    integer function gemm_f16_f32_strided_batched(ctx, order, op_a, op_b, m, n, k, &
        alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, batch) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc, batch
        integer(c_int64_t), intent(in) :: stride_a, stride_b, stride_c
        real(c_float), intent(in), target :: alpha, beta
        type(gemm_half), intent(in), target :: a(*), b(*)
        real(c_float), intent(inout), target :: c(*)
        status = strided(c_f16_f32_strided, ctx, order, op_a, op_b, m, n, k, c_loc(alpha), c_loc(a), lda, &
                         c_loc(b), ldb, c_loc(beta), c_loc(c), ldc, [stride_a, stride_b, stride_c], batch)
    end function

    integer function gemm_f16_f32_batched( &
        ctx, order, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, batch) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc, batch
        real(c_float), intent(in), target :: alpha, beta
        type(c_ptr), target :: a(*), b(*), c(*)
        status = tables(c_f16_f32_tables, ctx, order, op_a, op_b, m, n, k, c_loc(alpha), a, lda, &
                        b, ldb, c_loc(beta), c, ldc, batch)
    end function

    integer function gemm_bf16_f32( &
        ctx, order, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc
        real(c_float), intent(in), target :: alpha, beta
        type(gemm_bf16), intent(in), target :: a(*), b(*)
        real(c_float), intent(inout), target :: c(*)
        status = strided(c_bf16_f32_strided, ctx, order, op_a, op_b, m, n, k, c_loc(alpha), c_loc(a), lda, &
                         c_loc(b), ldb, c_loc(beta), c_loc(c), ldc, no_strides, 1)
    end function

    integer function gemm_bf16_f32_strided_batched(ctx, order, op_a, op_b, m, n, k, &
        alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, batch) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc, batch
        integer(c_int64_t), intent(in) :: stride_a, stride_b, stride_c
        real(c_float), intent(in), target :: alpha, beta
        type(gemm_bf16), intent(in), target :: a(*), b(*)
        real(c_float), intent(inout), target :: c(*)
        status = strided(c_bf16_f32_strided, ctx, order, op_a, op_b, m, n, k, c_loc(alpha), c_loc(a), lda, &
                         c_loc(b), ldb, c_loc(beta), c_loc(c), ldc, [stride_a, stride_b, stride_c], batch)
    end function

    integer function gemm_bf16_f32_batched( &
        ctx, order, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, batch) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: order, op_a, op_b, m, n, k, lda, ldb, ldc, batch
        real(c_float), intent(in), target :: alpha, beta
        type(c_ptr), target :: a(*), b(*), c(*)
        status = tables(c_bf16_f32_tables, ctx, order, op_a, op_b, m, n, k, c_loc(alpha), a, lda, &
                        b, ldb, c_loc(beta), c, ldc, batch)
    end function

    ! ---- Calls that serve every type, and so take addresses. ----

    integer function gemm_multiply(ctx, product) result(status)
        type(gemm_context), intent(in) :: ctx
        type(gemm_product), value :: product
        product%size = size(transfer(product, [c_null_char]), kind=c_size_t)
        status = c_multiply(ctx%handle, product)
    end function

    integer function gemm_prepare(ctx, product, side, operand) result(status)
        type(gemm_context), intent(in) :: ctx
        type(gemm_product), value :: product
        integer, intent(in) :: side
        type(c_ptr), intent(out) :: operand
        product%size = size(transfer(product, [c_null_char]), kind=c_size_t)
        status = c_prepare(ctx%handle, product, int(side, c_int), operand)
    end function

    subroutine gemm_release(operand)
        type(c_ptr), intent(inout) :: operand
        call c_release(operand)
        operand = c_null_ptr
    end subroutine

    integer function gemm_multiply_grouped(ctx, products, count) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: count
        type(gemm_product), intent(in) :: products(*)
        type(gemm_product), allocatable :: sized(:)
        allocate (sized(count), source=products(:count))
        sized%size = size(transfer(gemm_product(), [c_null_char]), kind=c_size_t)
        status = c_multiply_grouped(ctx%handle, sized, wide(count))
    end function

    integer function level3(routine, ctx, type, order, side, uplo, op_a, diag, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: routine, type, order, side, uplo, op_a, diag, m, n, k, lda, ldb, ldc
        type(c_ptr), value :: alpha, a, b, beta, c
        level3 = gemm_multiply(ctx, gemm_product(routine=int(routine, c_int), type=int(type, c_int), &
                                                 order=int(order, c_int), side=int(side, c_int), uplo=int(uplo, c_int), &
                                                 op_a=int(op_a, c_int), diag=int(diag, c_int), m=m, n=n, k=k, alpha=alpha, &
                                                 a=a, lda=lda, b=b, ldb=ldb, beta=beta, c=c, ldc=ldc))
    end function

    integer function gemm_herk(ctx, type, order, uplo, op_a, n, k, alpha, a, lda, beta, c, ldc) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: type, order, uplo, op_a, n, k, lda, ldc
        type(c_ptr), value :: alpha, a, beta, c
        status = level3(GEMM_ROUTINE_HERK, ctx, type, order, 0, uplo, op_a, 0, 0, n, k, &
                        alpha, a, lda, c_null_ptr, 0, beta, c, ldc)
    end function

    integer function gemm_syrk(ctx, type, order, uplo, op_a, n, k, alpha, a, lda, beta, c, ldc) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: type, order, uplo, op_a, n, k, lda, ldc
        type(c_ptr), value :: alpha, a, beta, c
        status = level3(GEMM_ROUTINE_SYRK, ctx, type, order, 0, uplo, op_a, 0, 0, n, k, &
                        alpha, a, lda, c_null_ptr, 0, beta, c, ldc)
    end function

    integer function gemm_her2k(ctx, type, order, uplo, op_a, n, k, alpha, a, lda, b, ldb, beta, c, ldc) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: type, order, uplo, op_a, n, k, lda, ldb, ldc
        type(c_ptr), value :: alpha, a, b, beta, c
        status = level3(GEMM_ROUTINE_HER2K, ctx, type, order, 0, uplo, op_a, 0, 0, n, k, &
                        alpha, a, lda, b, ldb, beta, c, ldc)
    end function

    integer function gemm_syr2k(ctx, type, order, uplo, op_a, n, k, alpha, a, lda, b, ldb, beta, c, ldc) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: type, order, uplo, op_a, n, k, lda, ldb, ldc
        type(c_ptr), value :: alpha, a, b, beta, c
        status = level3(GEMM_ROUTINE_SYR2K, ctx, type, order, 0, uplo, op_a, 0, 0, n, k, &
                        alpha, a, lda, b, ldb, beta, c, ldc)
    end function

    integer function gemm_hemm(ctx, type, order, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: type, order, side, uplo, m, n, lda, ldb, ldc
        type(c_ptr), value :: alpha, a, b, beta, c
        status = level3(GEMM_ROUTINE_HEMM, ctx, type, order, side, uplo, 0, 0, m, n, 0, &
                        alpha, a, lda, b, ldb, beta, c, ldc)
    end function

    integer function gemm_symm(ctx, type, order, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: type, order, side, uplo, m, n, lda, ldb, ldc
        type(c_ptr), value :: alpha, a, b, beta, c
        status = level3(GEMM_ROUTINE_SYMM, ctx, type, order, side, uplo, 0, 0, m, n, 0, &
                        alpha, a, lda, b, ldb, beta, c, ldc)
    end function

    integer function gemm_trmm(ctx, type, order, side, uplo, op_a, diag, m, n, alpha, a, lda, b, ldb) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: type, order, side, uplo, op_a, diag, m, n, lda, ldb
        type(c_ptr), value :: alpha, a, b
        status = level3(GEMM_ROUTINE_TRMM, ctx, type, order, side, uplo, op_a, diag, m, n, 0, &
                        alpha, a, lda, b, ldb, c_null_ptr, b, ldb)
    end function

    integer function gemm_trsm(ctx, type, order, side, uplo, op_a, diag, m, n, alpha, a, lda, b, ldb) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: type, order, side, uplo, op_a, diag, m, n, lda, ldb
        type(c_ptr), value :: alpha, a, b
        status = level3(GEMM_ROUTINE_TRSM, ctx, type, order, side, uplo, op_a, diag, m, n, 0, &
                        alpha, a, lda, b, ldb, c_null_ptr, b, ldb)
    end function

    integer function gemm_trsm_strided_batched(ctx, type, order, side, uplo, op_a, diag, m, n, alpha, a, lda, stride_a, &
                                               b, ldb, stride_b, batch) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: type, order, side, uplo, op_a, diag, m, n, lda, ldb, batch
        integer(c_int64_t), intent(in) :: stride_a, stride_b
        type(c_ptr), value :: alpha, a, b
        status = solve_batch(ctx, 0, type, order, side, uplo, op_a, diag, m, n, alpha, a, lda, stride_a, b, ldb, stride_b, batch)
    end function

    integer function gemm_trsm_batched(ctx, type, order, side, uplo, op_a, diag, m, n, alpha, a, lda, b, ldb, batch) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: type, order, side, uplo, op_a, diag, m, n, lda, ldb, batch
        type(c_ptr), value :: alpha
        type(c_ptr), target :: a(*), b(*)
        status = solve_batch(ctx, GEMM_POINTER_TABLES, type, order, side, uplo, op_a, diag, m, n, alpha, &
                             c_loc(a), lda, 0_c_int64_t, c_loc(b), ldb, 0_c_int64_t, batch)
    end function

    integer function solve_batch(ctx, flags, type, order, side, uplo, op_a, diag, m, n, alpha, a, lda, stride_a, &
                                 b, ldb, stride_b, batch) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: flags, type, order, side, uplo, op_a, diag, m, n, lda, ldb, batch
        integer(c_int64_t), intent(in) :: stride_a, stride_b
        type(c_ptr), value :: alpha, a, b
        status = GEMM_SUCCESS
        if (batch == 0) return
        status = gemm_multiply(ctx, gemm_product(routine=int(GEMM_ROUTINE_TRSM, c_int), flags=int(flags, c_int), &
                                                 type=int(type, c_int), order=int(order, c_int), &
                                                 side=int(side, c_int), uplo=int(uplo, c_int), &
                                                 op_a=int(op_a, c_int), diag=int(diag, c_int), m=m, n=n, alpha=alpha, &
                                                 a=a, lda=lda, stride_a=stride_a, b=b, ldb=ldb, stride_b=stride_b, &
                                                 c=b, ldc=ldb, stride_c=stride_b, batch=batch))
    end function

    ! ---- LU and Cholesky. The pivots and the info have a type, so that the compiler refuses integers of another size. ----

    integer function gemm_getrf(ctx, type, order, m, n, a, lda, pivots, info) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: type, order, m, n, lda
        type(c_ptr), value :: a
        integer(c_int32_t), intent(inout), target :: pivots(*)
        integer(c_int32_t), intent(inout), target, optional :: info
        type(c_ptr) :: info_address
        info_address = c_null_ptr
        if (present(info)) info_address = c_loc(info)
        status = c_getrf(ctx%handle, int(type, c_int), int(order, c_int), wide(m), wide(n), a, wide(lda), &
                         c_loc(pivots), info_address)
    end function

    integer function gemm_getrs(ctx, type, order, op_a, n, nrhs, a, lda, pivots, b, ldb) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: type, order, op_a, n, nrhs, lda, ldb
        type(c_ptr), value :: a, b
        integer(c_int32_t), intent(in), target :: pivots(*)
        status = c_getrs(ctx%handle, int(type, c_int), int(order, c_int), int(op_a, c_int), wide(n), wide(nrhs), &
                         a, wide(lda), c_loc(pivots), b, wide(ldb))
    end function

    integer function gemm_potrf(ctx, type, order, uplo, n, a, lda, info) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: type, order, uplo, n, lda
        type(c_ptr), value :: a
        integer(c_int32_t), intent(inout), target, optional :: info
        type(c_ptr) :: info_address
        info_address = c_null_ptr
        if (present(info)) info_address = c_loc(info)
        status = c_potrf(ctx%handle, int(type, c_int), int(order, c_int), int(uplo, c_int), wide(n), a, wide(lda), &
                         info_address)
    end function

    integer function gemm_potrs(ctx, type, order, uplo, n, nrhs, a, lda, b, ldb) result(status)
        type(gemm_context), intent(in) :: ctx
        integer, intent(in) :: type, order, uplo, n, nrhs, lda, ldb
        type(c_ptr), value :: a, b
        status = c_potrs(ctx%handle, int(type, c_int), int(order, c_int), int(uplo, c_int), wide(n), wide(nrhs), &
                         a, wide(lda), b, wide(ldb))
    end function
end module
