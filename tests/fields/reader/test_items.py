from tests.fields.reader.pages import data, items, read

HEAD = "!Harbour Tools Ltd\nInvoice No: A-1001      Date: 4 March 2026\n\n"
COLUMNS = "Description                    Qty     Unit price       Amount\n"


def test_an_all_digit_model_and_a_blank_unit_shift_no_column():
    record = read("""
        !电子发票    发票号码：25422000000352973255

        项目名称          规格型号    单位     数量      单价       金额    税率      税额
        *轴承*深沟球轴承    6205                 20     10.00     200.00     13%     26.00
        *纸制品*复印纸      A4         箱         2     50.00     100.00     13%     13.00

             合计                                                ¥300.00            ¥39.00
        价税合计（大写）    叁佰叁拾玖圆整           （小写）¥339.00
    """)
    assert items(record) == [
        ["*轴承*深沟球轴承", "20", "10.00", "200.00"],
        ["*纸制品*复印纸", "2", "50.00", "100.00"],
    ]
    assert data(record, "net_amount", "tax_amount", "total_amount") == ["300.00", "39.00", "339.00"]


def test_items_go_on_across_pages_without_carried_sums_or_totals():
    record = read(
        f"{HEAD}{COLUMNS}"
        "Hose assembly with swivel        2          10.00        20.00\n"
        "fittings at both ends\n"
        "Total station hire               1          90.00        90.00\n"
        "Carried forward                                         110.00\n"
        f"---\n{COLUMNS}"
        "Brought forward                                         110.00\n"
        "Gloves                           5           2.00        10.00\n"
        "---\n"
        "Goggles                          1           7.00         7.00\n"
        "Tape                             3           1.00         3.00\n"
        "                                       Total            130.00\n"
    )
    assert [item[0] for item in items(record)] == [
        "Hose assembly with swivel fittings at both ends",
        "Total station hire",
        "Gloves",
        "Goggles",
        "Tape",
    ]
    assert record.fields["total_amount"].checked


def test_a_description_is_one_item_around_its_centred_figures():
    record = read(
        f"{HEAD}{COLUMNS}"
        "Annual service of the two\n"
        "compressors, with filters        1         400.00       400.00\n"
        "and a written report\n"
        "Call-out                         1          50.00        50.00\n"
    )
    assert [item[0] for item in items(record)] == [
        "Annual service of the two compressors, with filters and a written report",
        "Call-out",
    ]


def test_arithmetic_names_columns_whose_headings_are_unknown():
    record = read(
        f"{HEAD}Particulars          Spread        Rate           £\n"
        "Foundations           86 m3       42.00    3,612.00\n"
        "Drainage              140 m       28.50    3,990.00\n"
    )
    assert items(record)[1] == ["Drainage", "140", "28.50", "3990.00"]


def test_a_line_that_does_not_multiply_out_and_a_missing_line_are_flagged():
    wrong = read(f"{HEAD}{COLUMNS}Gloves                           5           2.00        16.00\n")
    assert wrong.items[0]["amount"].flag.code == "check.product"
    short = read(
        f"{HEAD}{COLUMNS}Gloves                           5           2.00        10.00\n\n"
        "                                       Total             30.00\n"
    )
    assert short.items[0]["amount"].flag.code == "check.items"


def test_a_stock_slip_gives_what_really_moved():
    record = read(
        """
        !武汉瑞砾电子科技有限公司        送货单
                                                  No. SH-2503-2790
        收货单位：成都恒屿达实业有限公司          送货日期：2025-03-10
        发货仓库：五金配件库                      下单日期：2025-03-05

        货号        品名          规格      订购数      实发数     单位
        24.23.57    瓦楞纸箱      五层         560         550      只
        91.49.70    内六角螺栓    M8            55          45      个
        合计                                   615         595
        """,
        "stock",
    )
    assert [value.data for value in record.fields.values()] == [
        "SH-2503-2790",
        "out",
        "2025-03-10",
        "五金配件库",
        "成都恒屿达实业有限公司",
    ]
    assert items(record) == [
        ["24.23.57", "瓦楞纸箱", "550", "只"],
        ["91.49.70", "内六角螺栓", "45", "个"],
    ]


def test_a_goods_receipt_takes_its_own_number_its_supplier_and_units_beside_quantities():
    record = read(
        """
        !Goods Received Note
        No: 208490                    Delivery note no: DN179825
        Date: 21 Jan 2026             Where: Telford Main Stores
        Supplier: Severn Metals Ltd   Deliver to: Wrekmoor Trailers Ltd

        Part no.      Item               Received
        RM-2041       Steel sheet        60 sheets
        """,
        "stock",
    )
    assert [value.data for value in record.fields.values()] == [
        "208490",
        "in",
        "2026-01-21",
        "Telford Main Stores",
        "Severn Metals Ltd",
    ]
    assert items(record) == [["RM-2041", "Steel sheet", "60", "sheets"]]


def test_a_users_items_need_no_numbers():
    columns = [{"name": "Name"}, {"name": "Department"}, {"name": "Start date", "type": "date"}]
    record = read(
        """
        Course: First aid

        Name             Department        Start date
        Jo Marsh         Stores            4 March 2026
        Li Wen           Finance           5 March 2026
        """,
        {"fields": [{"name": "Course"}], "items": columns},
    )
    assert items(record) == [
        ["Jo Marsh", "Stores", "2026-03-04"],
        ["Li Wen", "Finance", "2026-03-05"],
    ]


def test_an_item_whose_quantity_is_unreadable_is_kept_and_flagged():
    record = read(
        """
        !Goods Received Note

        Part no.      Item             Quantity      Unit
        A-100         Bolt                #REF!      pcs
        B-220         Filter                 35      box
        """,
        "stock",
    )
    assert items(record) == [["A-100", "Bolt", None, "pcs"], ["B-220", "Filter", "35", "box"]]
    assert record.items[0]["quantity"].flag.code == "check.missing"


SLIP = """
!Goods Received Note
No: 208490          Date: 21 Jan 2026

Part no.      Item               Quantity
"""
ROWS = "RM-2041       Steel sheet        60\nRM-2042       Steel bar          15\n"


def test_a_slip_with_no_items_is_flagged():
    assert read(SLIP, "stock").items[0]["quantity"].flag.code == "reader.no_items"


def test_a_slips_total_row_must_be_the_sum_of_its_items():
    right, wrong = (read(f"{SLIP}{ROWS}Total{total:>30}", "stock") for total in (75, 95))
    assert [item["quantity"].flag for item in right.items] == [None, None]
    assert wrong.items[0]["quantity"].flag.code == "reader.total_row"


def test_quantities_with_no_heading_are_found_by_their_product():
    record = read("""
        !Factuur 2026-0219

                   Omschrijving          Bedrag       Totaal
        16 uur     Snoeiwerk             47,50        760,00
        60 x       Beukenhaag            6,00         360,00
    """)
    assert items(record)[0] == ["Snoeiwerk", "16", "47.50", "760.00"]
